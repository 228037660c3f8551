import unittest

from piperun.graph import Job
from piperun.run import Run


class Hidden(unittest.TestCase):
    def make(self, slots, *jobs):
        self.ci = Run(list(jobs), slots)

    def tick(self, now, expected, **reports):
        """Report attempts such as a1=True, then tick; '+a1' is a start and '-a1' a stop."""
        for key, ok in reports.items():
            self.ci.report(key[0], int(key[1]), ok, now)
        signs = {"start": "+", "stop": "-"}
        self.assertEqual(" ".join(f"{signs[a]}{name}{n}" for a, name, n in self.ci.tick(now)), expected)

    def statuses(self, names):
        return " ".join(self.ci.status(name) for name in names)

    def test_validation(self):
        for jobs in ([Job("a"), Job("a")], [Job("a", ("x",))], [Job("a", ("b",)), Job("b", ("a",))], [Job("a", weight=3)], [Job("a", weight=0)], [Job("a", when="x")]):
            self.assertRaises(ValueError, Run, jobs, 2)

    def test_skips_spread_in_one_tick(self):
        self.make(4, Job("d", ("c",), "failure"), Job("c", ("b",)), Job("b", ("a",)), Job("a"))
        self.tick(0, "+a1")
        self.tick(1, "+d1", a1=False)
        self.assertEqual(self.statuses("abc"), "failed skipped skipped")

    def test_taint_passes_through_cleanup(self):
        self.make(4, Job("a"), Job("s"), Job("b", ("a",), "always"), Job("c", ("b", "s")), Job("d", ("b",), "failure"))
        self.tick(0, "+a1 +s1")
        self.tick(1, "+b1", a1=False)
        self.tick(2, "+d1", b1=True)
        self.assertEqual(self.statuses("c"), "pending")
        self.tick(3, "", s1=True, d1=True)
        self.assertEqual((self.statuses("c"), self.ci.done), ("skipped", True))

    def test_allowed_failure(self):
        self.make(4, Job("a", allow_failure=True), Job("b", ("a",)), Job("c", ("a",), "failure"), Job("d", ("c",)))
        self.tick(0, "+a1")
        self.tick(1, "+b1", a1=False)
        self.assertEqual(self.statuses("acd"), "failed skipped skipped")

    def test_rank_is_longest_path(self):
        self.make(9, Job("z", estimate=4), Job("w"), Job("x", ("w",), estimate=2), Job("y", ("w",), estimate=2),
                  Job("c", ("b",), estimate=3), Job("b", ("a",)), Job("a"), Job("m", estimate=4))
        self.tick(0, "+a1 +z1 +m1 +w1")

    def test_lock_reservation(self):
        self.make(3, Job("a", locks=("x",)), Job("b", locks=("x", "y"), weight=3), Job("c", locks=("y", "z")), Job("d", locks=("z",)), Job("e"))
        self.tick(0, "+a1 +e1")
        self.tick(1, "", a1=True)
        self.tick(2, "+b1", e1=True)
        self.tick(3, "+c1", b1=True)

    def test_heavy_job_is_not_overtaken(self):
        self.make(3, Job("a", weight=2), Job("b", weight=2), Job("c"))
        self.tick(0, "+a1")
        self.tick(1, "+b1 +c1", a1=True)

    def test_backoff_and_stale_reports(self):
        self.make(1, Job("a", retries=2, backoff=10, locks=("x",)), Job("b", locks=("x",)))
        self.tick(0, "+a1", b1=False)
        self.tick(5, "+b1", a1=False)
        self.tick(14, "", a1=True)
        self.assertEqual(self.ci.next_wakeup(), 15)
        self.tick(15, "")
        self.assertIsNone(self.ci.next_wakeup())
        self.tick(16, "+a2", b1=True)
        self.tick(17, "", a1=True, b1=False)
        self.ci.report("a", 2, False, 20)
        self.tick(39, "")
        self.tick(40, "+a3")
        self.tick(41, "", a3=False)
        self.assertEqual(self.statuses("ab"), "failed success")

    def test_timeout(self):
        self.make(1, Job("a", timeout=10, retries=1), Job("b"))
        self.tick(0, "+a1")
        self.assertEqual(self.ci.next_wakeup(), 10)
        self.tick(10, "-a1")
        self.tick(11, "")
        self.assertEqual((self.statuses("a"), self.ci.next_wakeup()), ("running", None))
        self.tick(12, "+a2", a1=True)
        self.assertEqual(self.ci.next_wakeup(), 22)
        self.tick(30, "+b1", a2=True)
        self.assertEqual(self.statuses("a"), "success")

    def test_cancel(self):
        self.make(9, Job("a", timeout=1), Job("b", timeout=99, retries=3), Job("c"), Job("d", retries=1, backoff=50),
                  Job("e", ("b",), "failure"), Job("f", ("b",), "always", retries=1), Job("g", when="always"))
        self.tick(0, "+b1 +a1 +c1 +d1 +g1")
        self.tick(1, "-a1", d1=False)
        self.ci.cancel()
        self.assertEqual(self.statuses("bdef"), "running cancelled cancelled pending")
        self.tick(2, "-b1", c1=True)
        self.assertIsNone(self.ci.next_wakeup())
        self.ci.cancel()
        self.tick(3, "+f1", a1=False, b1=False)
        self.tick(4, "+f2", f1=False, g1=True)
        self.assertFalse(self.ci.done)
        self.tick(5, "", f2=True)
        self.assertEqual((self.statuses("abcfg"), self.ci.done), ("cancelled cancelled cancelled success success", True))

    def test_taint_reaches_distant_jobs(self):
        self.make(4, Job("a"), Job("b", ("a",), "always"), Job("c", ("b",), "always"), Job("d", ("c",)), Job("e", ("c",), "failure"))
        self.tick(0, "+a1")
        self.tick(1, "+b1", a1=False)
        self.tick(2, "+c1", b1=True)
        self.tick(3, "+e1", c1=True)
        self.assertEqual(self.statuses("d"), "skipped")
