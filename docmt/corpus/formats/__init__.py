"""One reader for each format. `detection` names them and tells them apart."""
