/* One step of one cohort, in the three parts that docs/reference/annuity-audit.md sets out: the beginning,
 * the middle and the end of the period. Every `if` here is on something that all lanes share. */

/* Marks what a cohort's step does not need. On a GPU it then stays in memory, which leaves a work-item with
 * 128 registers, so that two teams fit a compute unit. */
#if ON_GPU
#define COLD volatile
#else
#define COLD
#endif

enum {
    BATCH = 8,      /* cohorts that move together; a policy with more takes several turns */
    WAITING = BATCH /* the place of those that have not begun to withdraw */
};

typedef struct Contract {
    real account;
    real base;
    real balance;
    real death_base;
    real in_force;
} Contract;

/* The share that leaves in a step is level - slope V/A, held between floor and cap. */
typedef struct Leaving {
    real1 level;
    real1 slope;
    real1 floor;
    real1 cap;
    real1 when_spent; /* the share instead, once A is 0 */
} Leaving;

/* What a cohort takes in a step, as shares of its benefit base. */
typedef struct Withdrawal {
    bool begun; /* if not, it takes nothing while it has an account */
    real1 guaranteed;
    real1 excess;
    real when_empty; /* in place of `guaranteed`, in a step that begins with no account */
} Withdrawal;

/* Terms that are read only for an event, or once in a span. */
typedef COLD struct SeldomTerms {
    /* For the policy's life. */
    real1 charge;          /* the share of the account that its two fees take */
    real1 base_on_account; /* a share of what the charge leaves */
    real1 death_rollup;
    real premium;

    /* For the policy year. */
    real1 rollup_rate;
    real1 simple_rollup_rate; /* these two are of the premium */
    real1 credit_multiple;
} SeldomTerms;

/* What a step depends on besides the contract, the market and its events. */
typedef struct Terms {
    SeldomTerms *seldom;

    /* For the policy's life. */
    int guarantee;
    bool audited;
    bool has_death_base; /* false only if it is 0 in every lane */
    bool death_ratchet;
    real1 rider_on_account; /* a share of what the charge leaves */
    real1 rider_on_guarantee;

    /* For the policy year. */
    bool of_income_age; /* under a rider that withdraws */
    real1 death_rate;
    Leaving lapse_or_death[2]; /* while waiting, and while withdrawing */
    Leaving lapse[2];          /* the same without deaths, which only an audit shows */
} Terms;

/* What raises guarantees, below the plan's stop age. Over a span of steps, each has a bit for each step. */
typedef struct Events {
    uint anniversary;
    uint ratchets;
} Events;

/* What a step did to one contract. */
typedef struct Detail {
    real in_force;
    real charged; /* the account, grown and after its charge */
    real withdrawal;
    real shortfall;
    real excess;
    real guarantee_fee;
    real at_death; /* what the death benefit would pay beyond the account */
    real lapse_rate;
} Detail;

INLINE real guarantee_of(const Contract *contract, int guarantee)
{
    if (guarantee == GUARANTEE_BALANCE)
        return contract->balance;
    return guarantee == GUARANTEE_DEATH_BASE ? contract->death_base : contract->base;
}

INLINE void take_guaranteed(Contract *contract, const Terms *terms, const Withdrawal *withdrawal,
                            Detail *detail)
{
    const real1 usual = withdrawal->begun ? withdrawal->guaranteed : 0;
    const real wanted = choose(contract->account > 0, usual, withdrawal->when_empty) * contract->base;
    const real taken = terms->guarantee == GUARANTEE_BALANCE ? lesser(wanted, contract->balance) : wanted;
    const real left = contract->account - taken;

    if (withdrawal->begun)
        contract->account = greater(left, 0);
    contract->balance = greater(contract->balance - taken, 0);
    if (terms->has_death_base)
        contract->death_base = greater(contract->death_base - taken, 0);
    detail->withdrawal = taken;
    detail->shortfall = withdrawal->begun ? contract->account - left : taken;
}

/* An excess withdrawal cuts every guarantee in proportion. */
INLINE void take_excess(Contract *contract, real1 share, Detail *detail)
{
    const real taken = lesser(share * contract->base, contract->account);
    const real kept = choose(taken > 0, 1 - taken / contract->account, 1);

    contract->account *= kept;
    contract->base *= kept;
    contract->balance *= kept;
    contract->death_base *= kept;
    detail->excess = taken;
}

/* `growth` is after the charge, which the cohorts have in common. */
INLINE void begin_period(Contract *contract, const Terms *terms, real growth, const Withdrawal *withdrawal,
                         Detail *detail)
{
    contract->account *= growth;
    detail->charged = contract->account;
    if (terms->guarantee == GUARANTEE_DEATH_BASE)
        return;

    take_guaranteed(contract, terms, withdrawal, detail);
    if (withdrawal->begun && withdrawal->excess > 0)
        take_excess(contract, withdrawal->excess, detail);
}

INLINE void raise_guarantees(Contract *contract, const Terms *terms, Events events, bool withdrawing,
                             mask began_solvent)
{
    real raised = contract->base;

    if (events.anniversary && !withdrawing) {
        raised +=
            terms->seldom->rollup_rate * raised + terms->seldom->simple_rollup_rate * terms->seldom->premium;
        raised = greater(raised, terms->seldom->credit_multiple * terms->seldom->premium);
        if (terms->of_income_age) /* An empty account has begun its withdrawals. */
            raised = choose(began_solvent, raised, contract->base);
    }
    if (events.ratchets)
        raised = greater(raised, contract->account);
    contract->balance += raised - contract->base;
    contract->base = raised;

    if (events.anniversary)
        contract->death_base += terms->seldom->death_rollup * contract->death_base;
    if (events.anniversary && terms->death_ratchet)
        contract->death_base = greater(contract->death_base, contract->account);
}

INLINE void middle_of_period(Contract *contract, const Terms *terms, Events events, bool withdrawing,
                             Detail *detail)
{
    const real due = terms->rider_on_guarantee * guarantee_of(contract, terms->guarantee);

    detail->guarantee_fee = lesser(due, contract->account);
    contract->account -= detail->guarantee_fee;
    if (events.anniversary | events.ratchets)
        raise_guarantees(contract, terms, events, withdrawing, detail->charged > 0);
}

INLINE real share_leaving(const Leaving *leaving, real guarantee, real account)
{
    const real dynamic = leaving->level - leaving->slope * guarantee / account;

    return choose(account > 0, lesser(greater(dynamic, leaving->floor), leaving->cap), leaving->when_spent);
}

INLINE void end_period(Contract *contract, const Terms *terms, bool withdrawing, Detail *detail)
{
    const real guarantee = guarantee_of(contract, terms->guarantee);
    const real in_force = detail->in_force = contract->in_force;

    detail->at_death = greater(contract->death_base - contract->account, 0);
    detail->lapse_rate = share_leaving(&terms->lapse[withdrawing], guarantee, contract->account);

    /* Subtracting the leavers keeps the digits that a float would lose in 1 - q. */
    if (!SHARED_PATHS)
        contract->in_force -=
            in_force * share_leaving(&terms->lapse_or_death[withdrawing], guarantee, contract->account);
}

INLINE Detail take_step(Contract *contract, const Terms *terms, Events events, real growth,
                        const Withdrawal *withdrawal)
{
    Detail detail = {0};

    begin_period(contract, terms, growth, withdrawal, &detail);
    middle_of_period(contract, terms, events, withdrawal->begun, &detail);
    end_period(contract, terms, withdrawal->begun, &detail);
    return detail;
}
