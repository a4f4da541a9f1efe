"""Whatever translates text. `base` has the interface, and each other module one kind of system."""
