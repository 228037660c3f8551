import copy
import random
import re
import unittest

from twigsync.merging import merge
from twigsync.server import Server
from twigsync.tree import Node


def tree(text):
    """Read 'a(b=note c) d' as the children of a root."""
    stack = [Node("r")]
    for word in re.findall(r"[()]|[\w=]+", text):
        if word == "(":
            stack.append(stack[-1].children[-1])
        elif word == ")":
            stack.pop()
        else:
            stack[-1].children.append(Node(*word.split("=")))
    return stack[0]


def nodes(node):
    return [node] + [n for child in node.children for n in nodes(child)]


class Hidden(unittest.TestCase):
    def check(self, base, ours, theirs, expected, conflicts=""):
        inputs = [tree(t) for t in (base, ours, theirs)]
        merged, found = merge(*inputs)
        self.assertEqual((merged, found), (tree(expected), [tuple(c.split(":")) for c in conflicts.split()]))
        for node in nodes(merged):
            node.text = "scribble"
        self.assertEqual(inputs, [tree(t) for t in (base, ours, theirs)])

    def test_text_and_parent(self):
        self.check("a b=x", "a(b=x)", "a b", "a(b)")
        self.check("a b c", "a(c=x) b=s", "a b=s(c=y)", "a(c=x) b=s", "c:move c:text")

    def test_cycles(self):
        self.check("a b", "b(a)", "a(b)", "b(a)", "b:cycle")
        self.check("a b", "b(a)", "a(n(b))", "b(a(n))", "b:cycle")
        self.check("a b c", "b c(a)", "a(b(c))", "b(c(a))", "b:cycle")

    def test_breaking_one_cycle_makes_another(self):
        self.check("a c(b)", "c(b(a))", "a(b c)", "c(b(a))", "b:cycle c:cycle")

    def test_plain_deletion(self):
        self.check("a(b c) d e", "d", "a(c b) d", "d")
        self.check("a(b)", "b", "a(b=x)", "b=x")

    def test_survivors_bring_ancestors_only(self):
        self.check("a(b(c d) e) f", "f", "a(b(c=x d) e) f", "a(b(c=x)) f", "a:delete b:delete c:delete")
        self.check("a(b) f", "a(b n) f", "f", "a(n) f", "a:delete")
        self.check("a(b(c)) f", "f", "a f(b(c))", "f(b)", "b:delete")

    def test_losing_move_rescues_nothing(self):
        self.check("a b c", "a(c)", "a b(c)", "a(c)", "c:move")

    def test_deleted_on_opposite_sides(self):
        self.check("a b", "a(n)", "b(m)", "b(m) a(n)", "a:delete b:delete")

    def test_insertions(self):
        self.check("a b", "a x b", "p a y z b q", "p a y z x b q")
        self.check("a b c", "a c", "a b n c", "a n c")

    def test_reordering(self):
        self.check("a b c", "a x b c", "c b a", "c b a x")
        self.check("a b c", "b a c", "a c n b", "b a c n", "r:order")
        self.check("a b c", "c a b x", "c y a b", "c y a b x")

    def test_reordering_counts_final_children_only(self):
        self.check("a b c", "c a b", "b a", "b a")

    def test_random_edits_give_a_whole_tree(self):
        rng = random.Random(4)
        for _ in range(120):
            base = tree("a(b(c) d) e(f g) h")
            sides = [copy.deepcopy(base), copy.deepcopy(base)]
            for number, side in enumerate(sides):
                for step in range(4):
                    parent = rng.choice([n for n in nodes(side) if n.children] or [side])
                    node = parent.children.pop() if parent.children and rng.random() < 0.8 else Node(f"n{number}{step}")
                    if rng.random() < 0.8:
                        rng.choice(nodes(side)).children.insert(0, node)
            self.assertEqual(merge(base, sides[0], base), (sides[0], []))
            self.assertEqual(merge(base, base, sides[1]), (sides[1], []))
            ids = [n.id for n in nodes(merge(base, *sides)[0])]
            ours, theirs, old = ({n.id for n in nodes(t)} for t in (*sides, base))
            self.assertEqual(len(ids), len(set(ids)))
            self.assertLessEqual((ours & theirs) | ((ours | theirs) - old), set(ids))

    def test_server(self):
        start = tree("a b")
        server = Server(start)
        start.children.clear()
        revision, mine = server.pull()
        mine.children[0].text = "x"
        server.push(revision, mine)[1].children.clear()
        mine.children.clear()
        self.assertEqual(server.push(0, tree("a=y b c")), (2, tree("a=x b c"), [("a", "text")]))
        self.assertEqual(server.push(1, tree("a=x b")), (2, tree("a=x b c"), []))
        for args in ((3, tree("a")), (-1, tree("a")), (2, tree("a b(a)")), (2, Node("other"))):
            self.assertRaises(ValueError, server.push, *args)
        self.assertEqual(server.pull(), (2, tree("a=x b c")))
