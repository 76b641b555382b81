package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.offline.Problem;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.tools.internal.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Formats the result of {@code verify} as text or JSON. Scripts depend on the JSON fields. */
final class ReportFormat {
    private ReportFormat() {}

    /** Returns a line for each problem and note. */
    static List<String> findings(VerifyReport report) {
        List<String> lines = new ArrayList<>();
        report.problems().forEach(problem -> lines.add(line(problem)));
        long unlisted = report.problemCount() - lines.size();
        if (unlisted > 0) {
            lines.add("... and " + Units.count(unlisted) + " more");
        }
        lines.addAll(report.notes());
        return lines;
    }

    /** A {@code replica} gets different advice, because it is repaired by starting it and not by this tool. */
    static List<String> text(VerifyReport report, boolean replica) {
        List<String> lines = findings(report);
        lines.add("Checked %s in %s of log, %s and %s."
                .formatted(
                        Units.count(report.messages(), "message"),
                        Units.bytes(report.logBytes()),
                        Units.count(report.queues(), "queue"),
                        Units.count(report.indexEntries(), "index key")));
        if (report.isHealthy()) {
            lines.add("The store is sound.");
        }
        for (Problem.Remedy remedy : Problem.Remedy.values()) {
            if (report.problemCount(remedy) > 0) {
                lines.add("[%s] %s: %s"
                        .formatted(
                                nameOf(remedy),
                                Units.count(report.problemCount(remedy), "problem"),
                                replica ? adviceForReplica(remedy) : advice(remedy)));
            }
        }
        return lines;
    }

    private static String line(Problem problem) {
        String place = problem.atByte() == Problem.WHOLE_FILE ? "" : " at byte " + problem.atByte();
        return problem.file() + place + ": " + problem.what() + " [" + nameOf(problem.remedy()) + "]";
    }

    private static String advice(Problem.Remedy remedy) {
        return switch (remedy) {
            case BROKER -> "KeelMQ repairs this by itself; store.sh rebuild does it now.";
            case REBUILD -> "run store.sh rebuild.";
            case REPAIR -> "KeelMQ skips this damage and RocketMQ cannot; run store.sh repair.";
            case OPERATOR -> "do as the problem's line says.";
        };
    }

    private static String adviceForReplica(Problem.Remedy remedy) {
        return switch (remedy) {
            case BROKER -> "the node repairs this by itself.";
            case REBUILD, REPAIR ->
                "delete keel/checkpoint and start the node; it repairs itself from the other nodes.";
            case OPERATOR -> advice(remedy);
        };
    }

    private static String nameOf(Problem.Remedy remedy) {
        return remedy.name().toLowerCase(Locale.ROOT);
    }

    static JSONObject json(VerifyReport report) {
        return new JSONObject()
                .fluentPut("sound", report.isHealthy())
                .fluentPut("logBytes", report.logBytes())
                .fluentPut("messages", report.messages())
                .fluentPut("queues", report.queues())
                .fluentPut("indexEntries", report.indexEntries())
                .fluentPut("problemCount", report.problemCount())
                .fluentPut(
                        "problems",
                        report.problems().stream().map(ReportFormat::json).toList())
                .fluentPut("notes", report.notes());
    }

    private static JSONObject json(Problem problem) {
        return new JSONObject()
                .fluentPut("file", problem.file().toString())
                .fluentPut("byte", problem.atByte() == Problem.WHOLE_FILE ? null : problem.atByte())
                .fluentPut("problem", problem.what())
                .fluentPut("remedy", nameOf(problem.remedy()));
    }
}
