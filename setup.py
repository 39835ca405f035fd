"""Map the four source directories onto the one installed package, which pyproject.toml cannot discover."""

from setuptools import find_packages, setup

PACKAGE_DIRECTORIES = {
    "eggfold": "app",
    "eggfold.engine": "engine",
    "eggfold.frontends": "frontends",
    "eggfold.rules": "rules",
}

setup(
    package_dir=PACKAGE_DIRECTORIES,
    packages=[
        package
        for name, directory in PACKAGE_DIRECTORIES.items()
        for package in [name, *(f"{name}.{subpackage}" for subpackage in find_packages(directory))]
    ],
    package_data={"": ["py.typed", "*.css", "*.html", "*.js", "*.mlir", "*.txt"]},
)
