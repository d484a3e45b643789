"""The options of `check`."""

from textvec_cli.options.declare import Options, choice, option, switch
from textvec_cli.options.output import Report

#: The reading options that `check` does not take. It judges whole records, and reports the broken ones.
NOT_FOR_CHECK = ("on_error", "field", "chunk", "drop_tail", "group_by")


class CheckOptions(Options):
    title = "Verdict"

    against: str | None = option(
        "input", "REFERENCE", "Fail only on what is worse than in this corpus or baseline.", once=True
    )
    new_only: bool = switch("Take the input for the reference, grown or edited, however little they share.")
    holdout: tuple[str, ...] = option(
        "input", "CORPUS", "Fail on copies of these records; repeatable.", repeatable=True
    )
    forbid: tuple[str, ...] = option(
        "text", "NAME=REGEX", "Fail on texts that match this pattern; repeatable.", repeatable=True
    )
    max: tuple[str, ...] = option(
        "text",
        "RULE=X",
        "Allow a rule a count (5) or a share (1%); repeatable.",
        repeatable=True,
        python_type="Mapping[str, int | float | str] | Iterable[str]",
    )
    ignore: tuple[str, ...] = option("text", "RULE", "Turn a rule off; repeatable.", repeatable=True)
    save_baseline: str | None = option(
        "output", "FILE", "Accept the corpus as it is, and waive its findings.", once=True
    )
    findings: str | None = option("output", "FILE", "Write every finding here, as JSON Lines.", once=True)


class CheckOutput(Report):
    format: str = choice(("text", "github", "junit"), "text (default), github for annotations, or junit.", "text")
    explain: str | None = option("text", "RULE", "Say what a rule means, and check nothing.", once=True)
