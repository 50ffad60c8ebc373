"""The argument and options that say what to read, named as `descant.read` names them."""

import click

from descant.cli.options import together

input_options = together(
    click.argument("answers", nargs=-1, required=True),
    click.option("--items", metavar="FILE", help="item[,document,position,speaker,text,media,ask]"),
    click.option("--controls", metavar="FILE", help="item,labels: the control items' right answers."),
    click.option("--known", metavar="FILE", help="item,labels: the right answers of some real items."),
    click.option("--participants", metavar="FILE", help="The recruiting panel's export, to leave out who withdrew."),
    click.option("--labels", metavar="LABEL", multiple=True, help="An allowed label. Repeatable."),
    click.option("--scheme", metavar="NAME", help="nakamura, nakamura-ja, plutchik or ekman."),
    click.option(
        "--scale",
        metavar="LOW:HIGH",
        multiple=True,
        help="Of ratings: 0:100, 1:9:bipolar, or valence=-3:3 for one label.  [default: a customary one]",
    ),
    click.option("--item", metavar="COLUMN", multiple=True, help="The item's column. Repeat for a key of several."),
    click.option("--annotator", metavar="COLUMN", help="The annotator's column, 'file' for one file each, or 'none'."),
    click.option("--answer", metavar="GLOB", multiple=True, help="Answer columns, by name or question. Repeatable."),
    click.option("--question", metavar="COLUMN", help="The column that says which question or label a row answers."),
    click.option(
        "--where", metavar="COLUMN=VALUE", multiple=True, help="Only such rows; != for all others. Repeatable."
    ),
    click.option("--format", metavar="NAME", help="A layout or a platform, such as long or mturk, if not recognised."),
    click.option("--separator", metavar="TEXT", help="What joins several labels in a cell, if not recognised."),
    click.option("--encoding", metavar="NAME", help="Of files that are not UTF-8, such as cp1251."),
)
