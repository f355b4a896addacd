import { expect, test } from 'vitest';
import { repositoryOf } from '../../src/deployers/render/repository-url.js';

test.each([
  ['https://example.com/Team/Shop.git/', 'example.com/team/shop'],
  ['git@example.com:team/shop.git', 'example.com/team/shop'],
  ['ssh://git@example.com:2222/team/shop', 'example.com/team/shop'],
  ['https://user:p@ss/word@example.com/team/shop?token=1', 'example.com/team/shop'],
  ['https://example.com/scm/team/shop.git', 'example.com/team/shop'],
  ['git@ssh.dev.azure.com:v3/org/team/shop', 'dev.azure.com/org/team/shop'],
  ['https://org@dev.azure.com/org/team/_git/shop', 'dev.azure.com/org/team/shop'],
  ['file:///srv/shop/.git', '/srv/shop'],
  ['/srv/shop', '/srv/shop'],
])('%s is %s', (address, repository) => expect(repositoryOf(address)).toBe(repository));
