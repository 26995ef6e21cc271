import js from '@eslint/js';

const dsl = [
  'alias', 'blank', 'choice', 'field', 'grammar', 'optional', 'prec', 'repeat', 'repeat1',
  'reserved', 'seq', 'token',
];

export default [
  {ignores: ['target/', '.tools/', 'build/', 'editors/vscode/']},
  js.configs.recommended,
  {rules: {'no-unused-vars': ['error', {argsIgnorePattern: '^_$'}]}},
  {
    files: ['grammar.js'],
    languageOptions: {globals: Object.fromEntries(dsl.map(name => [name, 'readonly']))},
  },
  {files: ['bindings/node/*.cjs'], languageOptions: {globals: {__dirname: 'readonly'}}},
];
