import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Each folder of src/ may import only those before it.
const pureLayers = ['model', 'forecast', 'compare', 'guards', 'policy', 'decide', 'repair'];
const layers = [...pureLayers, 'input', 'kube', 'deployers', 'records', 'report', 'run', 'cli'];

const layerRules = layers.map((layer, index) => {
  const above = [...layers.slice(index + 1), 'commands'].join('|');
  const patterns = [
    { regex: `^(\\.\\./)+(${above})/`, message: `src/${layer} may not import a later layer.` },
  ];
  if (pureLayers.includes(layer)) {
    patterns.push({
      regex: '^[^.]',
      message: `src/${layer} is pure: it imports no package and does no I/O.`,
    });
  }
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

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
