// Reading a number as people type it, in any script.

const MARKS = { "−": "-", "–": "-", "－": "-", "ー": "-", "＋": "+", "，": ",", "،": ",", "、": ",", "．": ".", "。": ".", "’": "'" };
const isDigit = (point) => /\p{Nd}/u.test(String.fromCodePoint(point));

/** The text with every script's digits as 0 to 9. Unicode keeps each set of ten together, from zero up. */
export function plainDigits(text) {
  return text.replace(/\p{Nd}/gu, (digit) => {
    let zero = digit.codePointAt(0);
    while (isDigit(zero - 1)) zero--;
    return (digit.codePointAt(0) - zero) % 10;
  });
}

/** Every number that a text can mean, lowest in size first: 1,500 may be one and a half, or fifteen hundred. */
export function readings(text) {
  const plain = plainDigits(text).replace(/\p{Cf}/gu, "").trim().replace(/./g, (mark) => MARKS[mark] ?? mark);
  const found = [reading(plain, ".٫", ","), reading(plain, ",٫", ".")].filter(Number.isFinite);
  return [...new Set(found)].sort((a, b) => Math.abs(a) - Math.abs(b));
}

function reading(text, decimalMarks, thousandsMark) {
  const gap = `[${thousandsMark}٬'\\s]`;
  const parts = text.match(`^([-+]?)\\s*(\\d*|[1-9]\\d{0,2}(?:${gap}\\d{2,3})*${gap}\\d{3})(?:[${decimalMarks}](\\d*))?$`);
  if (!parts || !/\d/.test(text)) return NaN;
  return Number(`${parts[1]}${parts[2].replace(/\D/g, "")}.${parts[3] ?? ""}`);
}
