"""Results as JUnit XML."""

import re
from xml.etree import ElementTree


def _clean(text):
    return re.sub(
        r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]",
        "?",
        re.sub(r"\x1b\[[0-9;]*m", "", text),
    )


def render(results):
    statuses = [result.status for result in results.values()]
    suite = ElementTree.Element(
        "testsuite",
        tests=str(len(statuses)),
        failures=str(statuses.count("failed")),
        skipped=str(statuses.count("skipped")),
    )
    for name, result in results.items():
        case = ElementTree.SubElement(suite, "testcase", name=name)
        tag = {"failed": "failure", "skipped": "skipped"}.get(result.status, "system-out")
        ElementTree.SubElement(case, tag).text = _clean(result.output)
    return ElementTree.tostring(suite, encoding="unicode")
