# conda env create -f environment.yml && conda activate treevo
# Every version comes from requirements.txt, so this route and pip's give the same results.
name: treevo
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - jupyter
      - papermill
      - numpy
      - matplotlib
      - seaborn
      - snakemake
      - -r requirements.txt
      - -e .
