"""Training: recipes, the loop, objectives and samplers."""
