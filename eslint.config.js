import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Each folder of src/ may import only those before it.
const pureLayers = ['model', 'forecast', 'compare', 'guards', 'policy', 'decide', 'repair'];
const layers = [...pureLayers, 'input', 'kube', 'deployers', 'records', 'run', 'report', 'cli'];

// Within run/, these come in this order, and all of them before the commands' own folders.
const stages = ['load', 'render', 'whole', 'past', 'execute'];
const workflows = ['check', 'diff', 'explain', 'inventory', 'migrate', 'scan', 'undo'];

const anyOf = (folders) => `^(\\.\\./)+(${folders.join('|')})/`;

function restrictionsOf(layer) {
  const later = [...layers.slice(layers.indexOf(layer) + 1), 'commands'];
  return [
    { regex: anyOf(later), message: `src/${layer} may not import a later layer.` },
    { regex: '/built-in/default-', message: 'Only compare/defaults.ts says what is a default.' },
    ...(pureLayers.includes(layer)
      ? [{ regex: '^[^.]', message: `src/${layer} is pure: it imports no package and does no I/O.` }]
      : []),
  ];
}

const restricting = (files, patterns) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRules = [
  ...layers.map((layer) => restricting(`src/${layer}/**`, restrictionsOf(layer))),
  restricting(
    'src/compare/defaults.ts',
    restrictionsOf('compare').filter(({ regex }) => !regex.includes('built-in')),
  ),
  ...stages.map((stage, index) =>
    restricting(`src/run/${stage}/**`, [
      ...restrictionsOf('run'),
      {
        regex: anyOf([...stages.slice(index + 1), ...workflows]),
        message: `run/${stage} may not import a later stage.`,
      },
    ]),
  ),
  {
    files: ['compare', 'decide', 'repair', 'run', 'report'].map((layer) => `src/${layer}/**`),
    ignores: ['src/compare/wanted.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...['name', 'property.name'].map((name) => ({
          selector: `CallExpression[callee.name=/^resolve/][arguments.0.${name}=/^(last|next)$/]`,
          message: "Only compare/wanted.ts looks into the deployer's manifests.",
        })),
      ],
    },
  },
];

export default defineConfig(
  { ignores: ['dist', 'release/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'commands/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  layerRules,
);
