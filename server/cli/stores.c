/* The commands that work on a data folder: `verify`, `backup` and `restore`. */
#include <stdio.h>

#include "server/cli/commands.h"
#include "server/store/copies.h"

static char *data_flag;

static const GOptionEntry flags[] = {
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &data_flag, "The data folder (THRONG_DATA, or throng-data)", "DIR"},
    {0},
};

static const char *data_folder(void)
{
    const char *variable = g_getenv("THRONG_DATA");

    return data_flag ? data_flag : variable && *variable ? variable : "throng-data";
}

int command_verify(int argc, char **argv)
{
    static const Usage usage = {
        "[BACKUP]",
        "Reads all of a data folder, or of a backup, and names what is damaged. The daemon may be running.",
        0,
        1,
        {flags}};
    g_auto(Error) err = {0};

    if (!parse_arguments(&usage, &argc, &argv, &err))
        return report_error(&err);

    const char *path = argc > 1 ? argv[1] : data_folder();
    if (!store_verify(path, &err))
        return report_error(&err);
    printf("%s is whole\n", path);
    return EXIT_DONE;
}

int command_backup(int argc, char **argv)
{
    static const Usage usage = {
        "FILE",
        "Verifies a data folder and copies it, uploads included, to a new file. The daemon may be running.",
        1,
        1,
        {flags}};
    g_auto(Error) err = {0};

    return parse_arguments(&usage, &argc, &argv, &err) && store_backup(data_folder(), argv[1], &err)
               ? EXIT_DONE
               : report_error(&err);
}

int command_restore(int argc, char **argv)
{
    static const Usage usage = {
        "BACKUP",
        "Verifies a backup and makes it a data folder's store. One that is there is moved aside.",
        1,
        1,
        {flags}};
    g_autofree char *replaced = NULL;
    g_auto(Error) err = {0};
    const bool is_restored =
        parse_arguments(&usage, &argc, &argv, &err) && store_restore(argv[1], data_folder(), &replaced, &err);

    if (replaced)
        printf("the store that was there is in %s\n", replaced);
    return is_restored ? EXIT_DONE : report_error(&err);
}
