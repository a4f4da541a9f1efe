"""What the rules look up in the config: the inputs, settings and resources of each job."""
