package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Implements {@code admin.sh status}, which shows each broker's traffic, CommitLog and disk usage. */
@Command(
        name = "status",
        description = "Show each broker's traffic, log and disk.",
        footerHeading = "%nExample:%n",
        footer = "  admin.sh -n mq1:9876 status --json")
final class StatusCommand extends AdminSubcommand implements Callable<Integer> {
    @Mixin
    final JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            for (JSONObject status : operations.callAll("status", Map.of())) {
                if (json.on) {
                    operations.printJson(status);
                } else {
                    operations.print(tableOf(status));
                }
            }
        }
        return 0;
    }

    private static Table tableOf(JSONObject status) {
        JSONObject log = status.getJSONObject("log");
        JSONObject disk = status.getJSONObject("disk");
        long written = log.getLongValue("written");
        Table table = new Table(
                "Broker",
                status.get("broker") + " of " + status.get("cluster") + " at " + status.get("address") + ", up for "
                        + Times.span(status.getLongValue("time") - status.getLongValue("startTime")));
        table.add(
                "Sends",
                status.containsKey("refusal")
                        ? "refused: " + status.get("refusal")
                        : "taken, " + status.get("flushMode"));
        table.add(
                "Traffic",
                Units.count(Math.round(status.getDoubleValue("inPerSecond"))) + " in and "
                        + Units.count(Math.round(status.getDoubleValue("outPerSecond")))
                        + " out a second, over the last minute");
        table.add(
                "Holds",
                Units.count(status.getLongValue("topics"), "topic") + ", "
                        + Units.count(status.getLongValue("groups"), "group"));
        table.add(
                "Waiting",
                Units.count(status.getLongValue("timers"), "timer") + ", "
                        + Units.count(status.getLongValue("transactions"), "transaction") + ", "
                        + Units.count(status.getLongValue("leases"), "popped message"));
        table.add(
                "Log",
                Units.bytes(written - log.getLongValue("start")) + ", kept for "
                        + Units.count(status.getLongValue("retentionHours"), "hour") + "; "
                        + Units.bytes(written - log.getLongValue("flushed")) + " not flushed, "
                        + Units.bytes(written - log.getLongValue("dispatched")) + " not dispatched");
        table.add(
                "Disk",
                Units.bytes(disk.getLongValue("freeBytes")) + " free of " + Units.bytes(disk.getLongValue("totalBytes"))
                        + (disk.containsKey("secondsUntilFull")
                                ? "; full in " + Times.span(1000 * disk.getLongValue("secondsUntilFull"))
                                        + " at today's rate"
                                : "; enough at today's rate"));
        table.add("Store", status.get("store"));
        return table;
    }
}
