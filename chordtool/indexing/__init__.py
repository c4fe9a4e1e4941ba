"""Plans changes to a store as steps, which are then listed or applied."""
