import { expect, test } from 'vitest';
import { HostApi } from '../../src/hosts/api.ts';

test.each(['ghe.example.com/api/v3', 'ghe.example.com:8443/api/v3', 'https://me:secret@ghe.example.com'])(
  "%s is refused as an API's address",
  (baseUrl) => {
    const settings = { name: 'GitHub', token: '', signal: AbortSignal.abort(), longestWaitMs: 0, log() {} };
    expect(() => new HostApi({ ...settings, baseUrl })).toThrow("GitHub's API must be a plain URL");
  },
);
