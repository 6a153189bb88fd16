"""The page that links a study's notebooks, figures and tables. It opens with no network."""

from html import escape

import nbformat

from treevo.study.analyses import Analysis
from treevo.study.study import Study
from treevo.study.workflow import layout
from treevo.study.workflow.execute import title

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem }
a { color: #0072B2 }
section { border-top: 1px solid #ddd; padding-bottom: .5rem }
h2 { font-size: 1.2rem }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: 1rem }
figure { margin: 0 }
img { width: 100%; height: 11rem; object-fit: contain; border: 1px solid #eee }
figcaption, li { font-size: .9rem }
.offline { background: #fdf0e6; border-left: 4px solid #D55E00; padding: .7rem 1rem }
"""


def index_page(study: Study) -> str:
    name = escape(study.settings.study)
    warning = (
        '<p class="offline"><b>Offline run: these results are not the paper’s.</b> '
        "Built-in data stands in for the UCI data sets, which could not be had.</p>"
    )
    sections = "\n".join(_section(study, analysis) for analysis in study.analyses.values())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>treevo: {name}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>The study “{name}”</h1>
{warning if study.offline else ""}
<p>Each heading opens a notebook. Start with the first. The results came from
<a href="{layout.CONFIG}">these settings</a> and
<a href="{layout.PROVENANCE}">these packages and data</a>.</p>
{sections}
</body>
</html>
"""


def _section(study: Study, analysis: Analysis) -> str:
    notebook = f"notebooks/{analysis.notebook}"
    heading = escape(title(nbformat.read(study.folder / f"{notebook}.ipynb", as_version=4)))
    figures = "".join(
        f'<figure><a href="figures/{name}.png"><img src="figures/{name}.png" alt="{name}"></a>'
        f'<figcaption>{name} (<a href="figures/{name}.pdf">PDF</a>)</figcaption></figure>\n'
        for name in analysis.figures
    )
    tables = "".join(
        f'<li>{name} (<a href="tables/{name}.csv">CSV</a>, '
        f'<a href="tables/{name}.tex">LaTeX</a>)</li>\n'
        for name in analysis.tables
    )
    return (
        f'<section>\n<h2><a href="{notebook}.html">{heading}</a> '
        f'<small>(<a href="{notebook}.ipynb">ipynb</a>)</small></h2>\n'
        f'<div class="figures">{figures}</div>\n<ul>{tables}</ul>\n</section>'
    )
