package io.keelmq.tools.internal.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LoadDriverTest {
    /** A wait would count as measured time, and as time until the last message was readable. */
    @Test
    void aLoadThatEndsWithNothingInFlightIsNotWaitedFor() throws IOException {
        var selectorLoop = new SelectorLoop(new Address("127.0.0.1", 1));
        selectorLoop.close(); // any wait now throws
        var pattern = new RequestPattern(1, 1, 0, 1, 100, new HeaderStyle(HeaderEncoding.JSON, false));
        var errors = new ErrorCounter();
        var load = new SendLoad(selectorLoop, new SendFrames("T", 1, pattern, 0), pattern, 1, Long.MAX_VALUE, errors);

        try (var stop = new StopSignal()) {
            new LoadDriver(new ProgressLine(FakeTerminal.piped().terminal()), stop, errors)
                    .run("send", selectorLoop, load, Duration.ZERO, Duration.ZERO);
        }

        assertThat(load.isDone()).isTrue();
        assertThat(errors.count()).isZero();
    }
}
