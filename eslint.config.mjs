import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// A package imports only from the rows above its own. Packages that share a row do not import each other.
const rows = [
  ['core'],
  ['formats'],
  ['target'],
  ['config'],
  ['jinja'],
  ['transport'],
  ['store'],
  ['render'],
  ['functions'],
  ['schedule'],
  ['catalog'],
  ['compiler'],
  ['engine'],
  ['modules'],
  ['output', 'console'],
  ['minion', 'master', 'api'],
  ['review'],
  ['cli'],
];

function importRule(name, allowed) {
  const patterns = [
    {
      regex: `^@brine/(?!(${allowed.join('|')})$)`,
      message: `${name} may import only the public entry of: ${allowed.join(', ') || 'no other package'}.`,
    },
    { regex: '^\\.\\./(.*/)?src(/|$)', message: 'Import another package by its name, @brine/NAME.' },
  ];
  return { files: [`packages/${name}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist/', 'coverage/'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unnecessary-condition': ['error', { allowConstantLoopConditions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['**/*.test.ts', '*.config.mjs'], extends: [tseslint.configs.disableTypeChecked] },
  rows.flatMap((row, index) => row.map((name) => importRule(name, rows.slice(0, index).flat()))),
);
