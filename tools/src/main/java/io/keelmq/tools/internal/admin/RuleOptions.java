package io.keelmq.tools.internal.admin;

import io.keelmq.common.internal.users.NamePatterns;
import io.keelmq.common.internal.users.Role;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.tools.internal.UsageException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Defines the options that set a user's role, permissions and send rate. Each option replaces the user's previous
 * value.
 */
final class RuleOptions {
    @Option(
            names = "--role",
            paramLabel = "ROLE",
            description = "client (the default), monitor (sees figures and settings) or admin (may do everything).")
    @Nullable
    Role role;

    @Option(
            names = "--publish",
            paramLabel = "PATTERNS",
            description = "Topics, such as 'orders,pay-*,!pay-admin'; '' for none.")
    @Nullable
    List<String> publish;

    @Option(names = "--subscribe", paramLabel = "PATTERNS", description = "Topics that it may read.")
    @Nullable
    List<String> subscribe;

    @Option(
            names = "--groups",
            paramLabel = "PATTERNS",
            description = "Consumer groups that it may use, with their retries and dead letters.")
    @Nullable
    List<String> groups;

    @Option(
            names = "--send-rate",
            paramLabel = "N",
            description = "Messages a second; 0 leaves it to maxSendRatePerUser.")
    @Nullable
    Integer sendRate;

    UserRules applyTo(UserRules rules) {
        return new UserRules(
                Objects.requireNonNullElse(role, rules.role()),
                patterns("--publish", publish, rules.publish()),
                patterns("--subscribe", subscribe, rules.subscribe()),
                patterns("--groups", groups, rules.groups()),
                sendRate == null
                        ? rules.sendRate()
                        : (int) UsageException.checkRange("--send-rate", sendRate, 0, 999_999_999));
    }

    private static NamePatterns patterns(String option, @Nullable List<String> given, NamePatterns old) {
        try {
            return given == null ? old : NamePatterns.parse(String.join(",", given));
        } catch (IllegalArgumentException e) {
            throw new UsageException(option + ": " + e.getMessage());
        }
    }
}
