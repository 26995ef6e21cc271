const {readFileSync} = require('node:fs');
const {join} = require('node:path');

const root = join(__dirname, '..', '..');
const query = name => readFileSync(join(root, 'queries', `${name}.scm`), 'utf8');

module.exports = {
  name: 'ptx',
  language: require('node-gyp-build')(root).language,
  nodeTypeInfo: require('../../src/node-types.json'),
  HIGHLIGHTS_QUERY: query('highlights'),
  INJECTIONS_QUERY: query('injections'),
  LOCALS_QUERY: query('locals'),
  TAGS_QUERY: query('tags'),
};
