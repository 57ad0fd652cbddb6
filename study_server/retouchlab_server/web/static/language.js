// Messages in the study's language. Give these functions whole sentences in plain quotes, so that `make messages`
// finds them, and values by name: _("Pair {number} of {total}", { number, total }).

const { messages, pluralForms } = JSON.parse(document.getElementById("messages").textContent);
const wordings = new Map(Object.entries(messages));

export const _ = (message, values = {}) => fillIn(wordings.get(message)?.[0] ?? message, values);

/** The form of a message that suits a number, which fills {count}. */
export function ngettext(singular, plural, count, values = {}) {
  const form = pluralForms[count < 100 ? count : 100 + (count % 100)];
  return fillIn(wordings.get(singular)?.[form] ?? (count === 1 ? singular : plural), { count, ...values });
}

const fillIn = (wording, values) => wording.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
