package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Implements {@code admin.sh config}, which shows the brokers' settings and changes the live ones. */
@Command(
        name = "config",
        description = "Show the current settings, and change the live ones.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh config get",
            "  admin.sh config set fileReservedTime 168",
            "  admin.sh config unset fileReservedTime"
        })
final class ConfigCommand extends AdminSubcommand {
    private static final Set<String> DELETING = Set.of("filereservedtime", "maxlogbytes", "deletewhen");

    private static String fold(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
    }

    @Command(description = "Show all settings, or one, and where each value comes from.")
    void get(
            @Parameters(paramLabel = "KEY", arity = "0..1", description = "As in broker.conf.") @Nullable String key,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            RowPrinter listing = new RowPrinter(
                    admin.terminal(),
                    json.on,
                    "",
                    one -> List.of(
                            one.get("key"),
                            one.get("broker"),
                            one.getBooleanValue("live") ? "yes" : "",
                            one.get("value"),
                            one.get("source")),
                    "KEY",
                    "BROKER",
                    "LIVE",
                    "VALUE",
                    "SOURCE");
            for (JSONObject response : operations.callAll("config", Map.of())) {
                List<String> keys = response.getJSONObject("settings").keySet().stream()
                        .filter(each -> key == null || fold(each).equals(fold(key)))
                        .toList();
                if (keys.isEmpty()) {
                    throw new ToolException("there is no setting " + key + "; 'config get' shows all");
                }
                JSONObject sources = Objects.requireNonNullElseGet(response.getJSONObject("sources"), JSONObject::new);
                keys.forEach(each -> listing.add(JSONObject.of(
                        "key",
                        each,
                        "value",
                        response.getJSONObject("settings").get(each),
                        "live",
                        response.getJSONArray("live").contains(each),
                        "broker",
                        response.get("broker"),
                        "source",
                        sources.getOrDefault(each, ""))));
            }
            listing.finish();
        }
    }

    @Command(
            description =
                    "Change a live setting, until broker.conf gives it another value. Asks first if it governs retention.")
    void set(
            @Parameters(paramLabel = "KEY", description = "One that 'config get' marks as live.") String key,
            @Parameters(paramLabel = "VALUE", description = "As in broker.conf.") String value,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        confirmIfDeleting(key, confirmation);
        change("config/set", OperationsCaller.parameters("key", key, "value", value), json);
    }

    @Command(description = "Go back to the value of broker.conf, or the default. Asks first if it governs retention.")
    void unset(
            @Parameters(paramLabel = "KEY", description = "One that 'config set' has changed.") String key,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        confirmIfDeleting(key, confirmation);
        change("config/unset", Map.of("key", key), json);
    }

    private void confirmIfDeleting(String key, Confirmation confirmation) throws IOException {
        if (DELETING.contains(fold(key))) {
            confirmation.ask(admin.terminal(), "change retention, which deletes messages if it gets shorter");
        }
    }

    private void change(String operation, Map<String, String> parameters, JsonOption json) throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            for (JSONObject response : operations.callAll(operation, parameters)) {
                response.getJSONObject("settings")
                        .forEach((name, now) -> json.done(
                                admin.terminal(),
                                "Set " + name + "=" + now + " on " + response.get("broker") + ".",
                                "set",
                                "key",
                                name,
                                "value",
                                now,
                                "broker",
                                response.get("broker")));
            }
        }
    }
}
