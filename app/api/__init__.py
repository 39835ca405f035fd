"""The Python API: a module or package for each feature. `eggfold` exports the public names."""
