/* A policy's cohorts, and what each of them withdraws.
 *
 * Those that have not begun to withdraw are all on one path, and are carried as one contract. Those that
 * have spent their accounts are owed a level pension, and are carried as one sum. */

enum {
    BATCH = 8 /* cohorts that move together; a policy with more takes several turns */
};

typedef struct Payee {
    Contract contract;
    Withdrawal withdrawal;
    int cohort;
} Payee;

typedef struct Family {
    global const Cohort *cohorts;
    int count;
    int started; /* the first so many have begun to withdraw; `waiting` carries the rest */
    Contract *waiting;
    Payee *payees; /* those that have begun, and have no pension yet */
    int payee_count;
    bool has_pensions;
    real pensioners; /* in force */
    real pensions;   /* due to them all in a step */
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
    family->waiting->account = account;
    family->waiting->base = to_real(amounts->benefit_base);
    family->waiting->balance = to_real(amounts->balance);
    family->waiting->death_base = to_real(amounts->death_base);
    family->waiting->in_force = to_real(amounts->count * waiting_weight(family));
}

/* Gives each cohort whose time has come a contract of its own. */
INLINE void start_cohorts(Family *family, int year)
{
    while (family->started < family->count && family->cohorts[family->started].start <= year) {
        const double before = waiting_weight(family);
        Payee *payee = &family->payees[family->payee_count++];

        payee->cohort = family->started++;
        payee->contract = *family->waiting;
        payee->contract.in_force *= (real1)(family->cohorts[payee->cohort].weight / before);
        family->waiting->in_force *= (real1)(waiting_weight(family) / before);
    }
}

INLINE void set_withdrawals(Family *family, bool of_income_age, double step_years)
{
    for (Payee *payee = family->payees; payee < family->payees + family->payee_count; payee++) {
        const double utilization = family->cohorts[payee->cohort].utilization;
        const double guaranteed = !of_income_age ? 0 : utilization < 1 ? utilization : 1;
        const double rate = family->cohorts[payee->cohort].rate * step_years;

        payee->withdrawal.guaranteed = guaranteed * rate;
        payee->withdrawal.excess = (utilization - guaranteed) * rate;
    }
}

/* For a gmwbl of income age. With no account and no death benefit left, as is usual late in life, no fee is
 * paid, nobody lapses, no guarantee moves, and the insurer pays the whole withdrawal. */
INLINE void grant_pensions(Family *family)
{
    for (int i = family->payee_count; i-- > 0;) {
        const Contract contract = family->payees[i].contract;

        if (any_lane(contract.account + contract.death_base != 0))
            continue;
        family->has_pensions = true;
        family->pensioners += contract.in_force;
        family->pensions += contract.in_force * contract.base * family->payees[i].withdrawal.guaranteed;
        family->payees[i] = family->payees[--family->payee_count];
    }
}

/* An audit shows every step of a cohort, so it grants no pension. Nor does a GPU, whose neighbouring items
 * would then take different cohorts. */
INLINE void begin_family_year(Family *family, const Terms *terms, const Calendar *calendar,
                              bool of_income_age)
{
    start_cohorts(family, calendar->year);
    set_withdrawals(family, of_income_age, 1.0 / calendar->steps_per_year);
    if (of_income_age && terms->rider == RIDER_GMWBL && !terms->audited && !ON_GPU)
        grant_pensions(family);
}

INLINE real family_in_force(const Family *family)
{
    real sum = family->waiting->in_force + family->pensioners;

    for (int i = 0; i < family->payee_count; i++)
        sum += family->payees[i].contract.in_force;
    return sum;
}

INLINE bool has_accounts(const Family *family)
{
    return family->payee_count > 0 || family->started < family->count;
}
