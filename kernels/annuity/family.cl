/* A policy's cohorts, and what each of them withdraws.
 *
 * Those that have not begun to withdraw are all on one path, and are carried as one contract. If its
 * account empties they all begin at once, but only in those lanes, so they stay in that contract. Those that
 * have spent their accounts in every lane are owed a level pension, and are carried as one sum. */

typedef struct Payee {
    Contract contract;
    Withdrawal withdrawal;
    real forced_share; /* what an empty account made it begin at, before its own time; negative if none did */
    real last_in_force; /* at the start of its latest step */
    int cohort;
} Payee;

typedef struct Family {
    global const Cohort *COLD cohorts;
    COLD int count;
    COLD int started; /* the first so many have begun to withdraw; `waiting` carries the rest */
    Payee *waiting;
    Payee *payees; /* those that have begun, and have no pension yet */
    int payee_count;
    bool has_pensions;
    real pensioners; /* in force */
    real pensions;   /* due to them all in a step */
    Legs *legs;      /* null unless SHARED_PATHS */
} Family;

INLINE double waiting_weight(const Family *family)
{
    double weight = 0;

    for (int i = family->started; i < family->count; i++)
        weight += family->cohorts[i].weight;
    return weight;
}

INLINE void open_family(Family *family, const Amounts *amounts, real account)
{
    Contract *contract = &family->waiting->contract;

    contract->account = account;
    contract->base = to_real(amounts->benefit_base);
    contract->balance = to_real(amounts->balance);
    contract->death_base = to_real(amounts->death_base);
    contract->in_force = to_real(amounts->count * waiting_weight(family));
    family->waiting->forced_share = -1;
    if (SHARED_PATHS)
        open_legs(family->legs);
}

/* Gives each cohort whose time has come a contract of its own. */
INLINE void start_cohorts(Family *family, int year)
{
    while (family->started < family->count && family->cohorts[family->started].start <= year) {
        const double before = waiting_weight(family);
        Payee *payee = &family->payees[family->payee_count++];

        *payee = *family->waiting;
        payee->cohort = family->started++;
        payee->contract.in_force *= (real1)(family->cohorts[payee->cohort].weight / before);
        family->waiting->contract.in_force *= (real1)(waiting_weight(family) / before);
        if (SHARED_PATHS)
            start_in_legs(family->legs, payee->cohort);
    }
}

/* `share` is the whole guarantee of a step, at the rate that the payee has or would begin at. */
INLINE void set_withdrawal(Payee *payee, bool of_income_age, double share, double utilization)
{
    const double guaranteed = !of_income_age ? 0 : utilization < 1 ? utilization : 1;

    payee->withdrawal.guaranteed = guaranteed * share;
    payee->withdrawal.excess = (utilization - guaranteed) * share;
    payee->withdrawal.when_empty =
        choose(payee->forced_share >= 0, payee->forced_share, of_income_age ? share : 0);
}

/* For the waiting cohorts, after steps of one policy year. `account` is what the last of them began with. */
INLINE void lock_forced_share(Payee *waiting, const Terms *terms, real account)
{
    if (terms->of_income_age)
        waiting->forced_share = choose(account > 0, -1, waiting->withdrawal.when_empty);
}

/* For lifetime withdrawals, at income age. With no account and no death benefit left, as is usual late in
 * life, no fee is paid, nobody lapses, no guarantee moves, and the insurer pays the whole withdrawal. */
INLINE void grant_pensions(Family *family)
{
    for (int i = family->payee_count; i-- > 0;) {
        const Contract contract = family->payees[i].contract;

        if (any_lane(contract.account + contract.death_base != 0))
            continue;

        const real pensions = contract.in_force * contract.base * family->payees[i].withdrawal.when_empty;
        family->has_pensions = true;
        family->pensioners += contract.in_force;
        family->pensions += pensions;
        if (SHARED_PATHS)
            grant_in_legs(family->legs, family->payees[i].cohort, pensions);
        family->payees[i] = family->payees[--family->payee_count];
    }
}

/* `rate_at_age` is the plan's withdrawal rate for one who begins this year. An audit shows every step of a
 * cohort, so it grants no pension. Nor does a GPU, whose neighbouring items would then take different
 * cohorts. */
INLINE void begin_family_year(Family *family, const Terms *terms, const Calendar *calendar,
                              double rate_at_age)
{
    const double step_years = 1.0 / calendar->steps_per_year;

    start_cohorts(family, calendar->year);
    if (family->started < family->count)
        set_withdrawal(family->waiting, terms->of_income_age, rate_at_age * step_years, 0);
    for (Payee *payee = family->payees; payee < family->payees + family->payee_count; payee++) {
        global const Cohort *cohort = &family->cohorts[payee->cohort];

        set_withdrawal(payee, terms->of_income_age, cohort->rate * step_years, cohort->utilization);
    }
    if (terms->of_income_age && terms->guarantee == GUARANTEE_BASE && !terms->audited && !ON_GPU)
        grant_pensions(family);
}

INLINE bool has_accounts(const Family *family)
{
    return family->payee_count > 0 || family->started < family->count;
}
