package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.tools.internal.Units;
import java.time.Duration;
import java.util.Map;

/**
 * Describes the delivery delay of a benchmark's messages; zero for none.
 *
 * @param allAtOnce whether the delay counts from the start of the workload instead of from each send
 */
record TimerDelay(Duration time, boolean allAtOnce) {
    static final TimerDelay NONE = new TimerDelay(Duration.ZERO, false);

    /** Returns the encoded delay property; empty if there is no delay. */
    String property() {
        if (time.isZero()) {
            return "";
        }
        return allAtOnce
                ? dueAt(System.currentTimeMillis() + time.toMillis())
                : PropertyBuffer.encode(Map.of(PropertyName.TIMER_DELAY_MS.text(), Long.toString(time.toMillis())));
    }

    /** Returns the encoded property of a message that is due at this time. */
    static String dueAt(long epochMillis) {
        return PropertyBuffer.encode(Map.of(PropertyName.TIMER_DELIVER_MS.text(), Long.toString(epochMillis)));
    }

    String describe() {
        return time.isZero()
                ? ""
                : (allAtOnce ? ", all due in " : ", each due in ") + Units.count(time.toMillis()) + " ms";
    }
}
