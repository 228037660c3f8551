from support import BeltCase, pipeline


class SimpleMatrixTest(BeltCase):
    def test_one_axis(self):
        self.assertEqual(
            list(self.go(pipeline(t={"run": "t ${os}", "matrix": {"os": ["a", "b"]}}))),
            ["t[os=a]", "t[os=b]"],
        )
        self.assertEqual(self.commands, ["t a", "t b"])
