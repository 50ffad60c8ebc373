"""The argument and options that say what to read, named as `descant.read` names them."""

import click

from descant.cli.options import together

input_options = together(
    click.argument("answers", nargs=-1, required=True),
    click.option("--items", metavar="FILE", help="item[,document,position,speaker,text,media,ask]"),
    click.option("--controls", metavar="FILE", help="item,labels: the control items' right answers."),
    click.option("--labels", metavar="LABEL", multiple=True, help="An allowed label. Repeatable."),
    click.option("--scheme", metavar="NAME", help="nakamura, nakamura-ja, plutchik or ekman."),
)
