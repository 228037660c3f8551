from support import BeltCase, pipeline


class TargetTest(BeltCase):
    def test_preview_goes_to_staging(self):
        self.go(
            pipeline(
                {"TARGET": "staging"},
                release={"env": {"TARGET": "production"}},
                preview={"run": "deploy ${TARGET}"},
            )
        )
        self.assertEqual(self.commands[0], "deploy staging")
