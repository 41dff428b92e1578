#include "jobs/annuity/input/policies/policy_rules.h"

/* How a database writes a blank. A hyphen is seen as a space, and these years are no real dates. */
#define BLANK " *|" NULL_WORDS "|.*\\b(0000|0001|1899|1900|9999)\\b.*|(1900|9999)\\d{4}"
#define EXIT "(termination|death|lapse|surrender|exit|cancel\\w*|annuiti[sz]ation)"

static const char if_ended[] = "every row is valued as in force, so remove those that are not";
static const char if_joint[] =
    "every policy is valued on one life, which understates a benefit that lasts for two, "
    "so leave out joint lives";
static const char status_header[] = "^(pol|policy|contract|in ?force)? ?status ?(code|cd)?$";

const UnreadRule policy_rules[] = {
    /* Codes vary too much to say which are ended, unless they are words. */
    {CELLS_DIFFER, .header = status_header, .advice = if_ended},
    {.header = status_header, .cell = "^(" ENDED_WORDS "|not )", .advice = if_ended},
    {.header = "^(is )?(deceased|dead|lapsed|surrendered|terminated)( flag| ind\\w*)?$",
     .harmless = "^(" BLANK "|" NO_WORDS ")$",
     .advice = if_ended},
    {.header = "^(is )?(active|alive|in ?force)( flag| ind\\w*)?$",
     .cell = "^(" NO_WORDS ")$",
     .advice = if_ended},
    {DATE_IS_PAST,
     .header = "^((policy|contract|rider|owner|annuitant) )?(" EXIT " ?(date|dt)|date of " EXIT "|dod)$",
     .advice = if_ended},

    {.header = "\\b(joint|jt|spous\\w+|(second|secondary|co) (life|annuitant|insured))\\b|"
               "\\b(dob|age|sex|gender|birth ?date) ?2$",
     .harmless = "^(" BLANK "|" NO_WORDS "|s|sl|single.*)$",
     .advice = if_joint},
    {.header = "^(?!.*\\bbenef(iciary)?\\b).*\\b(life|lives|cover\\w*|option|basis|type)\\b",
     .cell = "\\b(joint|spousal)\\b|^jl$",
     .harmless = "\\bira\\b",
     .advice = if_joint},

    {.header = "\\b(reins(urance|ured)?|ceded|cession|coinsurance) ?\\(?(pct|percent|%|share)|quota share",
     .harmless = "^(" BLANK "|" NO_WORDS "|0([.,]0*)? ?%?)$",
     .advice = "every policy is valued gross of reinsurance, so for a net value scale its count by the share "
               "retained"},

    {CELLS_DIFFER, .header = CURRENCY_HEADER, .harmless = "^$",
     .advice = "the policies are added up in one currency, so run a job for each"},
    {DATE_IS_OTHER, .header = AS_OF_HEADER,
     .advice = "Accounts and guarantees are not rolled forward, so give both the same date."},
    {.advice = NULL},
};
