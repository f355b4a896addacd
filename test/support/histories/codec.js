// Long integers stay strings on this side, so that a rounding by fieldmend cannot hide behind one by the test.
export const encode = (value) => JSON.stringify(value).replace(/"integer:(\d+)"/g, '$1');
export const decode = (text) =>
  JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|\d{16,}/g, (token) => (token[0] === '"' ? token : `"integer:${token}"`)),
  );
