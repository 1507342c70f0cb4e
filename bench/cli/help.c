#include "cli/help.h"

void print_overview(FILE *file)
{
    fputs("evacbench measures the evacuation pause of region-based copying collectors.\n\n"
          "Usage: evacbench COMMAND [OPTION]...\n\n",
          file);
    for (size_t i = 0; command_at(i); i++)
        fprintf(file, "  %-10s %s\n", command_at(i)->name, command_at(i)->summary);
    fputs("\nExamples:\n"
          "  evacbench run -o results.json                 the default suite\n"
          "  evacbench report results.json -o report       its figures, in report/index.html\n"
          "  evacbench run copy --shape graph --workers 1,2\n"
          "  evacbench ab old/evacbench new/evacbench copy   did a change slow the copying?\n"
          "  evacbench replay gc.log                       is JDK-8228609 hurting this JVM?\n\n"
          "'evacbench COMMAND --help' says more; 'evacbench --version' names the build.\n"
          "Exit status: 0 done, 1 a regression, 2 bad usage or input, 3 the run failed, "
          "130 interrupted.\n",
          file);
}

static void print_option(enum option_id id)
{
    const struct command_option *option = &command_options[id];
    const char *usage = option->letter ? format_text("-%c, ", option->letter) : NULL;
    append_text(&usage, "", "--%s %s", option->name, or_empty(option->value));
    printf("  %-22s %s\n", usage, option->summary);
}

static void print_parameter(const struct parameter *parameter)
{
    printf("  --%-20s %s\n", option_name(parameter), parameter->summary);
    if (choice_at(parameter->choices, 0).name)
        printf("  %-22s   %s\n", "", list_choices(parameter->choices));
}

void print_command_help(const struct command *command)
{
    printf("Usage: evacbench %s %s%s[OPTION]...\n\n%s\nOptions:\n", command->name,
           or_empty(command->operands), command->operands ? " " : "", command->details);
    for (const enum option_id *id = command->options; id && *id != OPTION_HELP; id++)
        print_option(*id);
    print_option(OPTION_HELP);
    if (command->takes_all_parameters || command->parameters)
        puts("\nParameters:");
    for (size_t i = 0; option_parameter_at(i); i++)
        if (command_takes_parameter(command, option_parameter_at(i)))
            print_parameter(option_parameter_at(i));
    printf("\nExamples:\n%s", command->examples);
}
