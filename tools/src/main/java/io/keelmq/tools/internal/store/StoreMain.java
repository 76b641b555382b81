package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs {@code bin/store.sh}, whose subcommands examine and repair the store of a stopped broker. */
@Command(
        name = "store.sh",
        description = "Examines and repairs the store of a stopped broker, whether KeelMQ or RocketMQ wrote it.",
        subcommands = {
            VerifyCommand.class,
            DumpCommand.class,
            RebuildCommand.class,
            RepairCommand.class,
            HandBackCommand.class
        },
        synopsisSubcommandLabel = "COMMAND",
        abbreviateSynopsis = true,
        footerHeading = "%nExamples:%n",
        footer = {
            "  store.sh verify",
            "  store.sh dump log --topic orders --limit 10",
            "  store.sh --store /var/lib/keelmq repair",
            "  store.sh hand-back --store /var/lib/keelmq"
        })
public final class StoreMain {
    final Terminal terminal;

    @Mixin
    final StoreOptions options = new StoreOptions();

    StoreMain(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        Tool.runAndExit(StoreMain::new, args);
    }

    void print(JSONObject json) {
        terminal.out().println(SafeText.json(json.toString()));
    }

    void print(String line) {
        terminal.out().println(SafeText.line(line));
    }
}
