package io.keelmq.tools.internal.benchmark;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/**
 * Formats the result of one benchmark workload as text or JSON.
 *
 * @param acknowledged all messages that were stored, including the warm-up
 */
record WorkloadReport(
        WorkloadPlan plan,
        BenchmarkTopic topic,
        Measurement measurement,
        ErrorCounter errors,
        long acknowledged,
        OptionalDouble readableAfterSeconds) {

    static String millis(double millis) {
        return String.format(Locale.ROOT, millis < 10 ? "%.3f ms" : "%,.1f ms", millis);
    }

    List<String> lines(List<String> notes) {
        Recorder recorder = measurement.recorder();
        List<String> lines = new ArrayList<>();
        lines.add(plan.workload() + ": " + settings());
        lines.add("  on        " + topic.broker() + ", topic " + topic.name());
        lines.add(String.format(
                Locale.ROOT,
                "  rate      %,.0f messages/s, %s/s (%s in %.2f s)",
                measurement.perSecond(recorder.messages()),
                Units.bytes(Math.round(measurement.perSecond(recorder.bodyBytes()))),
                Units.count(recorder.messages(), "message"),
                measurement.seconds()));
        if (measurement.deliverySeconds().isPresent()) {
            lines.add("  timers    stored at " + Units.count(measurement.storedPerSecond()) + "/s, delivered at "
                    + Units.count(measurement.deliveredPerSecond()) + "/s");
        }
        if (recorder.hasLatency()) {
            lines.add("  latency   p50 " + millis(recorder.latencyMillisAt(50)) + ", p99 "
                    + millis(recorder.latencyMillisAt(99)) + ", p99.9 " + millis(recorder.latencyMillisAt(99.9))
                    + ", max "
                    + millis(recorder.latencyMillisAt(100)));
        }
        readableAfterSeconds.ifPresent(
                seconds -> lines.add("  readable  " + millis(seconds * 1000) + " after the last acknowledgement"));
        if (!plan.workload().usesLibrary()) {
            lines.add("  generator " + Math.round(100 * measurement.generatorCpu()) + "% of a CPU"
                    + (plan.pattern().rate() > 0 ? ", spinning to keep time" : ""));
        }
        lines.add("  errors    " + Units.count(errors.count())
                + errors.first().map(first -> "; the first: " + first).orElse(""));
        notes.forEach(note -> lines.add("  note      " + note));
        return lines.stream().map(SafeText::line).toList();
    }

    private String settings() {
        RequestPattern pattern = plan.pattern();
        String requests =
                switch (plan.workload()) {
                    case PRODUCE -> Units.count(pattern.inFlight()) + " in flight, ";
                    case CONSUME -> "";
                    default ->
                        pattern.batch() + " a request, " + Units.count(pattern.connections(), "connection") + " x "
                                + pattern.inFlight() + " in flight, ";
                };
        return (knowsSize() ? Units.bytes(pattern.bodyBytes()) + ", " : "")
                + requests
                + Units.count(topic.queues().size(), "queue")
                + (pattern.rate() > 0 ? ", " + Units.count(pattern.rate()) + "/s offered" : "")
                + pattern.delay().describe();
    }

    private boolean knowsSize() {
        return !plan.workload().reads() || topic.isNew();
    }

    String json(List<String> notes) {
        RequestPattern pattern = plan.pattern();
        Recorder recorder = measurement.recorder();
        boolean timers = measurement.deliverySeconds().isPresent();
        return SafeText.json(new JSONObject()
                .fluentPut("workload", plan.workload().toString())
                .fluentPut("broker", topic.broker().name())
                .fluentPut("topic", topic.name())
                .fluentPut(
                        "settings",
                        new JSONObject()
                                .fluentPut("size", knowsSize() ? pattern.bodyBytes() : null)
                                .fluentPut("batch", pattern.batch())
                                .fluentPut("connections", pattern.connections())
                                .fluentPut("inFlight", pattern.inFlight())
                                .fluentPut("queues", topic.queues().size())
                                .fluentPut("rate", pattern.rate() > 0 ? pattern.rate() : null)
                                .fluentPut(
                                        pattern.delay().allAtOnce() ? "allDueInMillis" : "delayMillis",
                                        pattern.delay().time().isZero()
                                                ? null
                                                : pattern.delay().time().toMillis())
                                .fluentPut(
                                        "header",
                                        pattern.header().encoding().name().toLowerCase(Locale.ROOT))
                                .fluentPut("shuffleHeader", pattern.header().shuffled()))
                .fluentPut("messages", recorder.messages())
                .fluentPut("seconds", rounded(measurement.seconds()))
                .fluentPut("messagesPerSecond", Math.round(measurement.perSecond(recorder.messages())))
                .fluentPut("bytesPerSecond", Math.round(measurement.perSecond(recorder.bodyBytes())))
                .fluentPut("storedPerSecond", timers ? measurement.storedPerSecond() : null)
                .fluentPut("deliveredPerSecond", timers ? measurement.deliveredPerSecond() : null)
                .fluentPut(
                        "latencyMillis",
                        !recorder.hasLatency()
                                ? null
                                : new JSONObject()
                                        .fluentPut("p50", rounded(recorder.latencyMillisAt(50)))
                                        .fluentPut("p99", rounded(recorder.latencyMillisAt(99)))
                                        .fluentPut("p999", rounded(recorder.latencyMillisAt(99.9)))
                                        .fluentPut("max", rounded(recorder.latencyMillisAt(100))))
                .fluentPut("acknowledged", acknowledged)
                .fluentPut(
                        "readableAfterSeconds",
                        readableAfterSeconds.isPresent() ? rounded(readableAfterSeconds.getAsDouble()) : null)
                .fluentPut("generatorCpu", plan.workload().usesLibrary() ? null : rounded(measurement.generatorCpu()))
                .fluentPut("errors", errors.count())
                .fluentPut("firstError", errors.first().orElse(null))
                .fluentPut("notes", notes)
                .toString());
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
