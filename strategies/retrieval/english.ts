const words = (list: string): string[] => list.trim().split(/\s+/);

/** Words that say nothing of a topic. In other languages, being frequent is what makes a word count little. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  words(`
    a about above after again against all also am an and any are as at be because been before being below
    between both but by can could d did do does doing done down during each few for from further had has have
    having he her here hers herself him himself his how i if in into is it its itself just kind ll m many me
    might more most much must my myself no nor not now of off on once only or other our ours ourselves out over
    own please re really s same shall she should so some sort such t than that the their theirs them themselves
    then there these they this those through to too type under until up us ve very was we were what when where
    whether which while who whom whose why will with would yes you your yours yourself
  `),
);

/** A question asks "did I buy" of a message that says "I bought", and no stemmer joins the two. */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  words(`
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came deal:dealt draw:drew,drawn drink:drank drive:drove,driven
    eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown foot:feet
    forget:forgot,forgotten get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung
    hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent
    lose:lost make:made man:men mean:meant meet:met pay:paid person:people ride:rode,ridden run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown sing:sang,sung sit:sat sleep:slept
    speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught
    tell:told think:thought throw:threw,thrown tooth:teeth understand:understood wake:woke wear:wore,worn
    win:won woman:women write:wrote,written
  `).flatMap((entry) => {
    const [base = '', ...forms] = entry.split(/[:,]/);
    return forms.map((form): [string, string] => [form, base]);
  }),
);
