package io.keelmq.tools.internal.benchmark;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/**
 * The outcome of a workload, for people and for scripts.
 *
 * @param acknowledged all the messages that were stored, the warm-up included
 */
record Report(
        Plan plan,
        BenchmarkTopic topic,
        Measurement measurement,
        Errors errors,
        long acknowledged,
        OptionalDouble readableAfterSeconds) {

    static String millis(double millis) {
        return String.format(Locale.ROOT, millis < 10 ? "%.3f ms" : "%,.1f ms", millis);
    }

    List<String> lines(List<String> notes) {
        Meter meter = measurement.meter();
        List<String> lines = new ArrayList<>();
        lines.add(plan.workload() + ": " + settings());
        lines.add("  on        " + topic.broker() + ", topic " + topic.name());
        lines.add(String.format(
                Locale.ROOT,
                "  rate      %,.0f messages/s, %s/s (%s in %.2f s)",
                measurement.perSecond(meter.messages()),
                Units.bytes(Math.round(measurement.perSecond(meter.bodyBytes()))),
                Units.count(meter.messages(), "message"),
                measurement.seconds()));
        if (meter.hasLatency()) {
            lines.add("  latency   p50 " + millis(meter.latencyMillisAt(50)) + ", p99 "
                    + millis(meter.latencyMillisAt(99)) + ", p99.9 " + millis(meter.latencyMillisAt(99.9)) + ", max "
                    + millis(meter.latencyMillisAt(100)));
        }
        readableAfterSeconds.ifPresent(
                seconds -> lines.add("  readable  " + millis(seconds * 1000) + " after the last acknowledgement"));
        if (!plan.workload().usesLibrary()) {
            lines.add("  generator " + Math.round(100 * measurement.generatorCpu()) + "% of a CPU"
                    + (plan.shape().rate() > 0 ? ", spinning to keep time" : ""));
        }
        lines.add("  errors    " + Units.count(errors.count())
                + errors.first().map(first -> "; the first: " + first).orElse(""));
        notes.forEach(note -> lines.add("  note      " + note));
        return lines.stream().map(SafeText::line).toList();
    }

    private String settings() {
        Shape shape = plan.shape();
        String requests =
                switch (plan.workload()) {
                    case PRODUCE -> Units.count(shape.inFlight()) + " in flight, ";
                    case CONSUME -> "";
                    default ->
                        shape.batch() + " a request, " + Units.count(shape.connections(), "connection") + " x "
                                + shape.inFlight() + " in flight, ";
                };
        return (knowsSize() ? Units.bytes(shape.bodyBytes()) + ", " : "")
                + requests
                + Units.count(topic.queues().size(), "queue")
                + (shape.rate() > 0 ? ", " + Units.count(shape.rate()) + "/s offered" : "")
                + shape.delay().describe();
    }

    private boolean knowsSize() {
        return !plan.workload().reads() || topic.isNew();
    }

    String json(List<String> notes) {
        Shape shape = plan.shape();
        Meter meter = measurement.meter();
        return SafeText.json(new JSONObject()
                .fluentPut("workload", plan.workload().toString())
                .fluentPut("broker", topic.broker().name())
                .fluentPut("topic", topic.name())
                .fluentPut(
                        "settings",
                        new JSONObject()
                                .fluentPut("size", knowsSize() ? shape.bodyBytes() : null)
                                .fluentPut("batch", shape.batch())
                                .fluentPut("connections", shape.connections())
                                .fluentPut("inFlight", shape.inFlight())
                                .fluentPut("queues", topic.queues().size())
                                .fluentPut("rate", shape.rate() > 0 ? shape.rate() : null)
                                .fluentPut(
                                        shape.delay().allAtOnce() ? "allDueInMillis" : "delayMillis",
                                        shape.delay().time().isZero()
                                                ? null
                                                : shape.delay().time().toMillis())
                                .fluentPut(
                                        "header",
                                        shape.header().encoding().name().toLowerCase(Locale.ROOT))
                                .fluentPut("shuffleHeader", shape.header().shuffled()))
                .fluentPut("messages", meter.messages())
                .fluentPut("seconds", rounded(measurement.seconds()))
                .fluentPut("messagesPerSecond", Math.round(measurement.perSecond(meter.messages())))
                .fluentPut("bytesPerSecond", Math.round(measurement.perSecond(meter.bodyBytes())))
                .fluentPut(
                        "latencyMillis",
                        !meter.hasLatency()
                                ? null
                                : new JSONObject()
                                        .fluentPut("p50", rounded(meter.latencyMillisAt(50)))
                                        .fluentPut("p99", rounded(meter.latencyMillisAt(99)))
                                        .fluentPut("p999", rounded(meter.latencyMillisAt(99.9)))
                                        .fluentPut("max", rounded(meter.latencyMillisAt(100))))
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
