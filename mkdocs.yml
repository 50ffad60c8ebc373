site_name: descant
strict: true
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another site
extra_css: [site.css]
exclude_docs: /write_reference.py
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Start:
      - Tutorial: tutorial.md
      - guide-export.md
      - guide-language-model.md
      - guide-crowd-kit.md
  - Run a study:
      - design.md
      - asking.md
      - collecting.md
      - hosting.md
      - managing.md
      - teams.md
      - adjudication.md
      - paying.md
      - prolific.md
  - Analyse:
      - input.md
      - screening.md
      - aggregate.md
      - labels.md
      - questions.md
      - comparisons.md
      - highlights.md
      - agreement.md
      - next.md
      - evaluate.md
      - scale.md
  - Use machines:
      - ask.md
      - machines.md
      - comparing-machines.md
      - prevalence.md
  - Publish:
      - report.md
      - release.md
      - lexicons.md
  - Models:
      - The default model: crowd.md
      - One right answer: truth.md
      - paper-models.md
  - Look up:
      - glossary.md
      - library.md
      - reference.md
      - figures.md
      - architecture.md
