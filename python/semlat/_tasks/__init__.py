"""A function for each command, with its name and its options. Each has its twin in src/tasks/."""
