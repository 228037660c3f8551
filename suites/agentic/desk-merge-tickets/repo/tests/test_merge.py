from support import DeskCase

from deskline import (
    comments,
)


class SimpleMergeTest(DeskCase):
    def test_comments_move(self):
        old, new = self.ticket(), self.ticket()
        comments.add(self.desk, self.cy, old, "hello")
        self.assertEqual(
            self.call("POST", f"/tickets/{old}/merge", self.login(), into=new), (200, {"id": new})
        )
        self.assertEqual(comments.thread(self.desk, self.cy, new), ["hello"])
