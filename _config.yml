title: Prometheus, derived
author: the prometheus_model contributors
copyright: "2026–2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.ipynb_checkpoints", venv, env, tests, book/_ext, README.md]

# A cache would not notice a change to the library, and would publish stale numbers.
# book/_ext/publishing/execution.py runs the chapters, in parallel.
execute:
  execute_notebooks: force
  timeout: 600

parse:
  myst_enable_extensions: [dollarmath]

html:
  home_page_in_navbar: true
  extra_footer: >-
    <p>Version 0.2.0. Independent of Meta and NVIDIA. The text and charts are licensed under
    <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>, and the code under the MIT
    licence. Figures derived from StepFun's InfiniteHBD-Trace (Apache 2.0) keep its credit.</p>

# Ours appear when BOOK_REPOSITORY is set. The theme's would point at a repository of its own.
launch_buttons:
  binderhub_url: ""
  colab_url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  local_extensions: {publishing: book/_ext}
  recursive_update: true
  config:
    html_use_index: false  # the theme links to neither index
    html_domain_indices: false
    mathjax3_config:
      options:
        skipHtmlTags: {"[+]": [details]}  # _ext/static/folded_maths typesets a fold as it opens
    myst_heading_anchors: 3
    nb_output_stderr: error
    nb_render_markdown_format: myst
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, sbt-sidebar-nav.html, pdf-link.html]
    html_context:
      default_mode: light  # without JavaScript; with it, layout.html follows the reader's system
    html_theme_options:
      navbar_persistent: []  # or search shows twice and the phone menu does not open
      article_header_end: [code-switch.html, article-header-buttons.html]
      footer_content_items: [author.html, copyright.html, extra-footer.html, pdf-link.html]
      use_fullscreen_button: false
      back_to_top_button: false  # on a phone it covers a calculator's boxes
