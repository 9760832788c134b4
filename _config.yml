title: Support Vector Machines
author: The svmtheory authors
copyright: "2026"
logo: book/_static/logo.svg
exclude_patterns: [_build, .venv, "**.ipynb_checkpoints"]

repository:
  # The address for the Binder and source buttons. Left empty, it is taken from the git remote.
  url: ""
  branch: main

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

# tools/extension runs the pages side by side, and hands them over with their outputs.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, smartquotes]

html:
  favicon: book/_static/logo.svg
  use_multitoc_numbering: false
  extra_footer: Text under CC BY 4.0; code under the MIT licence.

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  local_extensions:
    tools.extension: .
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx_exercise
    - sphinx_proof
    - sphinx-mathjax-offline
  config:
    language: en
    include_patterns: [book, "book/*.md"]
    nb_custom_formats:
      .md: myst_nb.core.read.standard_nb_read
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    myst_footnote_transition: true
    bibtex_reference_style: author_year_round
    bibtex_default_style: alphabetical
    exercise_style: solution_follow_exercise
    togglebutton_hint: Show
    togglebutton_hint_hide: Hide
    togglebutton_open_on_print: false
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_google_docstring: false
    napoleon_use_param: false
    napoleon_custom_sections: [[Attributes, params_style]]
    default_role: literal
    html_static_path: [book/_static, svmtheory/teaching/page/static]
    html_css_files: [[book.css, {priority: 900}], [figures.css, {priority: 900}], [outputs.css, {priority: 900}], [navigation.css, {priority: 900}], [print.css, {priority: 910}]]
    html_js_files: [[figures.js, {defer: defer}], [navigation.js, {defer: defer}]]
    templates_path: [book/_templates]
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, sbt-sidebar-nav.html, index-link.html]
    # Otherwise every formula is a stop for the Tab key.
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      use_fullscreen_button: false
      logo: {text: Support Vector Machines, alt_text: Home}
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
