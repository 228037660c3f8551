"""Published releases of a project in its own node_modules, where a dependency has asked for them.

One that is not older than a task's tree may hold the fix, so it gives way to a link to the workspace.
"""

import shlex

_LIST = r"""
const fs = require('fs'), path = require('path'), own = {}, copies = [];
for (const file of fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
  const folder = path.dirname(file), installed = folder.includes('/node_modules/');
  try {
    const { name, version } = JSON.parse(fs.readFileSync(file));
    if (installed && folder.endsWith('/node_modules/' + name)) copies.push({ folder, name, version });
    else if (!installed && !/fixture|example|test/.test(folder)) own[name] = folder;
  } catch {}
}
const found = copies.filter(copy => own[copy.name]).map(copy => ({ ...copy, source: own[copy.name] }));
if (found.length) fs.writeFileSync(process.env.TAREBENCH_ENV + '/releases.json', JSON.stringify(found));
"""
_REPLACE = r"""
const fs = require('fs'), path = require('path');
for (const { folder, source, version } of require(process.env.TAREBENCH_ENV + '/releases.json')) {
  let own = '';
  try { own = JSON.parse(fs.readFileSync(source + '/package.json')).version.split('-')[0]; } catch {}
  if (String(version).localeCompare(own, 'en', { numeric: true }) < 0 || !fs.existsSync(folder)) continue;
  fs.rmSync(folder, { recursive: true });
  fs.symlinkSync(path.resolve(source), folder);
}
"""
LIST_RELEASES = f"find . -type f -name package.json | node -e {shlex.quote(_LIST)}"
HIDE_LATER_RELEASES = f'[ ! -e "$TAREBENCH_ENV/releases.json" ] || node -e {shlex.quote(_REPLACE)}'
