import type { Match, Rule } from './personal-data.ts';

/** Secretlint's rules that report a whole URL or file, or let a comment in the log turn the others off. */
const UNUSED_RULES = /gcp|basicauth|privatekey|connection-string|filter-comments/;
/** Every vendor's token has a long run of random characters, which keeps nearly all text away from the rules. */
const LONG_WORD = /(?<![\w+/.:-])[\w+/.:-]{20,}=*/g;
/** Each may keep the message that it was cut from in memory. */
const KEPT_WORDS = 5000;
const isRandom = (word: string): boolean => /\d|[A-Z]{2}|[a-zA-Z]{16}/.test(word);
/** The end of an escape, which is no part of the word after it: in JSON, a URL or a terminal's colours. */
const ESCAPE_END = /(?<=\\)(?:u[\da-f]{4}|[a-z])|(?<=%)[\da-f]{2}|(?<=[[;])\d*m/iy;

/** Vendors that secretlint lacks, and keys of other lengths than it knows, such as one cut short in a log. */
const PREFIXED = new RegExp(
  String.raw`(?<!\w-?)(?:${[
    String.raw`(?:sk|xai|pplx|glpat|tvly|nvapi|pypi|xox[abeprs]|GOCSPX)-[\w-]{16,}`,
    String.raw`(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|gsk|hf|r8|lsv2|pcsk|dckr_pat|do[opr]_v1|ntn|sbp)_\w{16,}`,
    String.raw`(?:AIza|ya29\.|hvs\.)[\w-]{30,}`,
    String.raw`A[KS]IA[A-Z\d]{16}\b`,
    String.raw`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
  ].join('|')})`,
  'g',
);
/** Such as hf_hub_download_to_cache or sk-fading-circle-2. */
const JOINED_WORDS = /^[a-z]+(?:[_-](?:[a-z]{1,14}\d{0,2}|\d{1,4}))+$/;

/** To its end mark or, where the log cut it short, as far as its Base64 lines go. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:(?!-----)[\s\S]){30,9000}-----END [A-Z ]+-----|(?:(?:\\[nr]|[^a-zA-Z]){1,16}?[\w+/=]{20,})+)/g;

const PASSWORD = `pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pass|pwd?|pin)|contraseña|senha|mot de passe`;
const KEY = `secret|token|(?:api|access|secret|private|account|auth|license|signing|encryption|master|subscription)[ _-]?key|key_base|(?<![a-z])(?:key|auth)|credentials?`;
/** As in API_KEY_2, DB_PASSWORD_PROD or secretValue. */
const SUFFIX = String.raw`(?:[_-](?:\d{1,2}|v\d|prod(?:uction)?|dev|stag(?:e|ing)|test|live|old|new|primary|secondary|backup)|_?(?:value|string))`;
const NAME = new RegExp(`((?:(${PASSWORD})|${KEY}))${SUFFIX}?(?![a-z])`, 'gi');
const NAME_AT_END = new RegExp(`^(.{0,100}?(?:(${PASSWORD})|${KEY}))${SUFFIX}?$`, 'i');
/** These name ids that an agent passes on, and no credential. */
const NOT_A_CREDENTIAL =
  /(?:(?:page|next|continuation|sync|cancel|max|eos|bos|pad)[_-]?token|(?:cache|sort|primary|foreign|partition|idempotency|public|object|s3|row|issue|project|range|hash)[_-]key)$/i;
const QUOTE = String.raw`\\?["'\x60]`;
/** What joins a name to its value. */
const LINKS = [
  // `name: DB_PASSWORD`, and then `value: x`
  String.raw`(?:${QUOTE})?,?(?:\s|\\n){0,40}(?:${QUOTE})?[Vv]alue(?:${QUOTE})? ?[:=]`,
  // `: str = "x"`
  ': ?&?[sS]tr(?:ing)? ?=',
  // `: "x"`, `=x`, `>x<`
  String.raw`(?:${QUOTE}|[\]*]){0,2} ?(?::=|=>|[:=：>])(?!=)\*{0,2}`,
  // ` is x`, ` for the database is x`
  String.raw`(?: (?:for|of|to|on)(?: [^\s,]{1,40}){1,4}?)?(?: (?:is|was|to|ist|es|é|est)(?: now| still)?:?|:)(?= )`,
];
/** The next argument, the next cell of a table, or the next word. */
const BESIDE = `${QUOTE},(?= ?${QUOTE})| {1,20}[|-](?= )|(?= )`;
const VALUE_AFTER_NAME = new RegExp(
  String.raw`(?:(?<link>${LINKS.join('|')})|${BESIDE})(?<gap>[ \t]{0,20})(?:(?<quote>${QUOTE}|\*\*)(?<quoted>[^\s"'\x60][^\n]{0,400}?)\k<quote>|(?<bare>[^\s"'\x60\\<]{1,2000}))`,
  'dy',
);
/** The next field of a query or connection string, or the punctuation of the sentence. */
const AFTER_BARE_VALUE = /[&;,][\w-]+=.*|(?<![.,;:?)}\]])[.,;:?)}\]]+$/;
/** Places that hold a credential whatever it looks like; the group is the credential. */
const PLACES = [
  /:\/\/[^\s/:@"']{0,100}:([^\s/"'\\]{1,200})@[\w[]/dg,
  /\b(?:[Bb]earer|[Aa]uthorization\\?["']?: ?\\?["']?(?:Basic|[Tt]oken)) (?=[\w.~+/-]*[\d=]|[\w.~+/-]{24})([\w.~+/-]{8,}=*)/dg,
  /[Cc]ookie\\?["']?: ?\\?["']?\w[\w.-]{0,60}=([\w%.+/=-]{16,})/dg,
  /; ?[\w.-]{0,40}(?:session|sid|sessid|sessionid)=([\w%.+/=-]{16,})/dgi,
  /secret_?access_?key[\\"':= ]{1,8}([\w+/]{40,})/dgi,
  /\b(?:IDENTIFIED BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) '([^'\n]{3,200})'/dgi,
  /(?:discord(?:app)?\.com\/api\/webhooks\/\d+\/|telegram\.org\/bot\d+:)([\w-]{30,})/dg,
  /[?&](?:key|sig|signature|X-Amz-Signature)=([\w%.+/-]{16,})/dg,
  /\b(?:curl [^\n]{0,300}?(?:-u|--user) ["']?[^\s:]{1,100}:|mysql(?:dump)? (?:[^\n]{0,200}? )?-p["']?|(?:sshpass -p ?|(?:docker|az) login (?:[^\n]{0,200}? )?-p |redis-cli (?:[^\n]{0,200}? )?-a )["']?)([^\s"'\\]{3,200})/dg,
];

/** A variable, a template, a path, a mask, or a word that says what belongs there. */
const PLACEHOLDER =
  /^(?:[<{[(](?!.*\w[!#^]\w)|(?:@|--)[a-z-]+$|\$[{(]|\$[a-z_]+(?:\d+(?:_\w+)?)?$|\$\d+$|%[a-z(]|(?![\w+/]{40}$)[.~]*\/[\w.-]+\/|\W+$|(?:your|my)[_-][a-z_-]+$|x{3}|(?:pass(?:word|wd)?|pwd|secret|token|redacted|x-oauth-basic)$)|\.{3}|…|\*{3}|\$\{|\{\{/i;
/** A call, a member, an index or a constant's name. */
const CODE = /^[!&*]?[a-z_][\w.]*[([{]|^[!&*]?[a-z_]\w*(?:\??\.#?[a-z_]\w*)+!?$|^[&*][a-z_]+$/i;
/** Words that follow "password" without being one. */
const ORDINARY_WORD =
  /^(?:str(?:ing)?|boolean|number|true|false|null|none|nil|undefined|unknown|wrong|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|(?:in)?secure|safe|short|long|optional|present|absent|reset|sent|unset|hidden|known|forgotten|stolen|lost|fine|right|good|here|there|below|above|different|mandatory|necessary|ready|public|private|default|\w+(?:ed|ing|able|ive|ly))$|pass|token|secret/i;
/** A message about a password, such as "must be given". A passphrase has no such words. */
const PROSE = /\b(?:is|be|must|the|your|not|a|to|of)\b|pass|token|secret/i;

const hasDigitAndLetter = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);
const looksChosen = (value: string): boolean =>
  hasDigitAndLetter(value) || /^\d{4,}$|[a-z][!@#$%^&*+]|[@#$%^&*+][a-z]/i.test(value);

interface Named {
  /** The whole name, such as DB_PASSWORD. */
  readonly name: string;
  readonly isPassword: boolean;
  readonly value: string;
  /**
   * How surely it is the name's value. `literal`: in quotes, an env file or a flag. `sentence` and `line`: it ends
   * one, after "is" or a colon. `bare`: it may be code. `beside`: only a space joins the two.
   */
  readonly form: 'literal' | 'sentence' | 'line' | 'bare' | 'beside';
}

function isCredential({ name, isPassword, value, form }: Named): boolean {
  if (value.length < 4 || PLACEHOLDER.test(value) || NOT_A_CREDENTIAL.test(name)) return false;
  if (form !== 'literal' && CODE.test(value)) return false;
  if (/^pin$/i.test(name)) return /^\d{4,8}$/.test(value);
  // Test runners print PASS before a name, and a shell keeps its folder in PWD.
  if (name === 'PASS' || (/^pass$/i.test(name) && form !== 'literal')) return false;
  if (/^(?:pass|pwd?)$/i.test(name) && (form === 'beside' || !looksChosen(value))) return false;
  const isEnv = form === 'literal' && /^[A-Z\d_]+$/.test(name);
  if (!isPassword) {
    if (
      /\s|:\/\/|^[\d.]+$|^[a-z_]+_(?:token|key|secret)$/.test(value) ||
      /^[A-Z]+(?:_[A-Z\d]+)+$/.test(value)
    )
      return false;
    // Any map has keys, and many of them are hashes.
    if (/^-*(?:key|auth)$/i.test(name))
      return /^(?=.*[A-Z])(?=.*[a-z])[a-zA-Z\d+]{20,}=*$/.test(value) && /\d[a-z]+\d|=$/i.test(value);
    const isVague =
      form === 'beside' || (/[_-]key$/i.test(name) && !isEnv && !/(?:api|secret|access).key/i.test(name));
    if (isVague) return value.length >= 20 && /\d[a-z]+\d/i.test(value) && !/[/.]/.test(value);
    const isSecret = /secret$/i.test(name);
    if (hasDigitAndLetter(value)) return value.length >= (isSecret ? 6 : 8);
    if (isEnv && isSecret && !ORDINARY_WORD.test(value)) return value.length >= 8;
    return value.length >= (isEnv ? 12 : 32);
  }
  if (form === 'literal')
    return (
      looksChosen(value) ||
      !(ORDINARY_WORD.test(value.replace(/.* /, '')) || (value.includes(' ') && PROSE.test(value)))
    );
  if (form === 'beside') return value.length >= 6 && looksChosen(value) && !/^\d+-\w+$|\//.test(value);
  return (
    looksChosen(value) || (form !== 'bare' && /^[\p{L}-]{6,}$/u.test(value) && !ORDINARY_WORD.test(value))
  );
}

function secretAt(
  start: number,
  value: string,
  isDistinct = looksChosen(value) || value.length >= 16,
): Match {
  // Swapping a plain word such as `postgres` wherever it stands would spoil the log.
  const spellings =
    isDistinct && value.length >= 6
      ? [value, encodeURIComponent(value.replace(/\p{Surrogate}/gu, '')), JSON.stringify(value).slice(1, -1)]
      : [];
  return { kind: 'secret', start, end: start + value.length, identity: value, spellings };
}

/** Reads the value that follows a name, which ends at `end`. */
function valueAfter(
  text: string,
  name: string,
  end: number,
): (Omit<Named, 'name' | 'isPassword'> & { start: number }) | undefined {
  VALUE_AFTER_NAME.lastIndex = end;
  const found = VALUE_AFTER_NAME.exec(text);
  if (!found?.groups) return undefined;
  const { link = '', gap, quoted, bare = '' } = found.groups;
  const start = found.indices?.groups?.[quoted ? 'quoted' : 'bare']?.[0] as number;
  if (quoted)
    return { start, value: quoted, form: link === '' && !name.startsWith('--') ? 'beside' : 'literal' };

  const value = bare.replace(AFTER_BARE_VALUE, '');
  const isSetting = link === '=' && gap === '';
  if (isSetting && /^(?:[A-Z\d_]+|--.*)$/.test(name)) return { start, value, form: 'literal' };
  // A plain word is a password only where it ends its sentence or line: not in "the password is stored in…".
  const rest = text.slice(start + value.length, start + value.length + 2);
  if (/ (?:is|was|ist|es|é|est)\b|é$/.test(link) && /^(?:[.,;\n\r]|$)/.test(rest))
    return { start, value, form: 'sentence' };
  // A keyword argument in code is followed by a comma or a bracket.
  if (isSetting && !/^[,)]/.test(rest)) return { start, value, form: 'line' };
  if (link.endsWith(':') && /^(?:[\n\r]|\\n|$)/.test(rest)) return { start, value, form: 'line' };
  return { start, value, form: link === '' && !name.startsWith('--') ? 'beside' : 'bare' };
}

/** Values that their name gives away, in env files, JSON, YAML, code, flags and sentences. */
function* namedCredentials(text: string): Generator<Match> {
  for (const { 0: whole, 1: ending, 2: password, index } of text.matchAll(NAME)) {
    const before = text.slice(Math.max(0, index - 40), index).replace(/\\[nrt]/g, ' ');
    const name = (/(?<![\w-])[\w-]*$/.exec(before)?.[0] ?? '') + ending;
    const found = valueAfter(text, name, index + whole.length);
    if (found && isCredential({ name, isPassword: password !== undefined, ...found })) {
      yield secretAt(found.start, found.value, found.form === 'sentence' || undefined);
    }
  }
}

/** Gives the credentials that secretlint's rules see in one word. */
async function loadSecretlint(): Promise<(word: string) => string[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  let reported: string[] = [];
  // Its rules are synchronous; its runner is not, and indexes every text by line.
  const context = {
    createTranslator: () => (_: string, values: object) => Object.values(values)[0],
    report: ({ message }: { message: string }) => reported.push(message),
  };
  const scanners = rules
    .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
    .map((rule) => rule.create(context as never, {}));
  return (word) => {
    reported = [];
    for (const scanner of scanners) scanner.file?.({ content: word } as never);
    return reported;
  };
}

export async function loadCredentialRule(): Promise<Rule> {
  const secretlint = await loadSecretlint();
  const tokensByWord = new Map<string, string[]>();
  function tokensIn(word: string): string[] {
    if (tokensByWord.size > KEPT_WORDS) tokensByWord.clear();
    const tokens = tokensByWord.get(word) ?? [
      ...secretlint(word),
      ...(word.match(PREFIXED) ?? []).filter((token) => !JOINED_WORDS.test(token)),
    ];
    tokensByWord.set(word, tokens);
    return tokens;
  }
  return function* (text, key) {
    const named = key === undefined ? null : NAME_AT_END.exec(key);
    if (
      named &&
      isCredential({ name: named[1] as string, isPassword: !!named[2], value: text, form: 'literal' })
    ) {
      yield secretAt(0, text);
    }
    for (const { 0: word, index } of text.matchAll(LONG_WORD)) {
      if (!isRandom(word)) continue;
      ESCAPE_END.lastIndex = index;
      for (const token of tokensIn(word.slice(ESCAPE_END.exec(text)?.[0].length)))
        yield secretAt(index + word.indexOf(token), token, true);
    }
    for (const { 0: block, index } of text.matchAll(PRIVATE_KEY)) {
      if (/[\w+/]{20}/.test(block)) yield secretAt(index, block, false);
    }
    for (const place of PLACES) {
      for (const { 1: value = '', indices } of text.matchAll(place)) {
        if (!PLACEHOLDER.test(value)) yield secretAt(indices?.[1]?.[0] as number, value);
      }
    }
    yield* namedCredentials(text);
  };
}
