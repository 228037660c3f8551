import contextlib
import itertools
import unittest

from postbox.journal import Corrupt
from postbox.outbox import Outbox

OLD = b'["add", 1, "old"]\n["add", 2, "gone"]\n["ack", 2]\n'
ODD = 'line\nbreak "é" \0'
CUTS = list(itertools.product((False, True), ("none", "half", "most", "zeros", "all")))


class Died(BaseException):
    pass


class File:
    def __init__(self, data=b""):
        self.data = self.safe = data


class Device:
    """A disk whose user dies for good after `fuel` changes."""

    def __init__(self, files=(), fuel=10**9):
        self.files = {name: File(data) for name, data in dict(files).items()}
        self.safe, self.fuel, self.full = dict(self.files), fuel, False

    def spend(self):
        self.fuel -= 1
        if self.fuel < 0:
            raise Died

    def names(self):
        return sorted(self.files)

    def read(self, name):
        return self.files[name].data

    def append(self, name, data):
        self.spend()
        self.files.setdefault(name, File()).data += data[:-1] if self.full else data
        if self.full:
            raise OSError("disk full")

    def truncate(self, name, size):
        self.spend()
        self.files[name].data = self.files[name].data[:size]

    def rename(self, old, new):
        self.spend()
        self.files[new] = self.files.pop(old)

    def delete(self, name):
        self.spend()
        del self.files[name]

    def sync(self, name):
        self.spend()
        self.files[name].safe = self.files[name].data

    def sync_names(self):
        self.spend()
        self.safe = dict(self.files)

    def cut(self, keep_names=False, mode="none"):
        """Return the files as a power cut leaves them."""
        left = {}
        for name, file in (self.files if keep_names else self.safe).items():
            new = file.data[len(file.safe) :] if file.data.startswith(file.safe) else b""
            part = {"none": b"", "half": new[: len(new) // 2], "most": new[:-1], "zeros": bytes(len(new))}
            left[name] = file.data if mode == "all" else file.safe + part[mode]
        return left


def deaths(files, old):
    """Yield (device, allowed states, highest id returned) for a death at each step of a script."""
    first = 3 if old else 1
    script = [(["a", ODD], []), (["b"], [first]), None, (["c", "d"], [first + 1]), ([], [first + 4]), None]
    for fuel in itertools.count():
        device, state, top = Device(files, fuel), dict(old), first - 1
        allowed = [state]
        try:
            box = Outbox(device)
            for step in script:
                if step is None:
                    box.compact()
                    continue
                new = {k: v for k, v in state.items() if k not in step[1]} | dict(enumerate(step[0], top + 1))
                allowed = [state, new]
                box.apply(add=step[0], ack=step[1])
                state, allowed, top = new, [new], top + len(step[0])
        except Died:
            yield device, allowed, top
        else:
            yield device, allowed, top
            return


def all_deaths():
    return itertools.chain(deaths({}, {}), deaths({"journal": OLD}, {1: "old"}))


class Hidden(unittest.TestCase):
    def recover(self, device, allowed, top):
        box = Outbox(device)
        shown = box.pending()
        self.assertIn(shown, allowed)
        self.assertEqual(Outbox(Device(device.cut())).pending(), shown)
        (id,) = box.apply(add=["after"])
        self.assertGreater(id, top)
        for _ in range(2):
            self.assertEqual(Outbox(Device(device.cut())).pending(), shown | {id: "after"})
            box.compact()

    def test_power_cut_at_every_step(self):
        for device, allowed, top in all_deaths():
            for files in {tuple(device.cut(*cut).items()) for cut in CUTS}:
                self.recover(Device(files), allowed, top)

    def test_process_death_then_power_cut(self):
        for device, allowed, top in all_deaths():
            device.fuel = 10**9
            self.recover(device, allowed, top)

    def test_power_cut_during_recovery(self):
        for device, allowed, _ in all_deaths():
            for fuel in range(5):
                second = Device(device.cut(True, "half"), fuel)
                try:
                    Outbox(second)
                except Died:
                    for keep_names in (False, True):
                        self.assertIn(Outbox(Device(second.cut(keep_names))).pending(), allowed)

    def test_torn_old_journal(self):
        for tail in (b'["add", 3, "to', bytes(9)):
            self.recover(Device({"journal": OLD + tail}), [{1: "old"}], 2)

    def test_full_disk(self):
        device = Device()
        box = Outbox(device)
        box.apply(add=["a"])
        for call in (lambda: box.apply(add=["lost"], ack=[1]), box.compact):
            before, device.full = box.pending(), True
            # With nothing to gain, a compaction need not write at all.
            with contextlib.suppress(OSError) if call == box.compact else self.assertRaises(OSError):
                call()
            device.full = False
            self.assertEqual(box.pending(), before)
            self.assertEqual(Outbox(Device(device.cut(True, "all"))).pending(), before)
            (id,) = box.apply(add=["b"])
            self.assertEqual(Outbox(Device(device.cut())).pending(), before | {id: "b"})

    def test_bad_ack(self):
        device = Device()
        box = Outbox(device)
        box.apply(add=["a"])
        for ack in ([1, 1], [1, 2], [9]):
            self.assertRaises(KeyError, box.apply, add=["b"], ack=ack)
        self.assertEqual([box.pending(), Outbox(device).pending()], [{1: "a"}] * 2)

    def test_compaction_frees_space(self):
        device = Device({"journal": OLD + b'["add", 3, "%s"]\n' % (b"y" * 9000)})
        box = Outbox(device)
        box.apply(ack=box.apply(add=["x" * 9000]) + [3])
        box.compact()
        self.assertLess(sum(len(file.data) for file in device.files.values()), 2000)

    def test_rot(self):
        device = Device()
        box = Outbox(device)
        for message in ("one", "two", "three"):
            box.apply(add=[message])
        files, whole = device.cut(), box.pending()
        for name, data in files.items():
            for at, bit in itertools.product(range(len(data)), (1, 128)):
                rotten = files | {name: data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :]}
                device = Device(rotten)
                try:
                    self.assertIn(Outbox(device).pending(), [whole, {1: "one", 2: "two"}], (name, at))
                except Corrupt:
                    self.assertEqual(device.cut(True, "all"), rotten)

    def test_old_journal_that_was_never_synced(self):
        device = Device()
        device.append("journal", OLD)
        self.recover(device, [{1: "old"}], 2)
