package io.keelmq.tools.internal.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.Address;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DriverTest {
    /** A wait there would count as measured time, and as time until the last message was readable. */
    @Test
    void aLoadThatEndsWithNothingInFlightIsNotWaitedFor() throws IOException {
        var reactor = new Reactor(new Address("127.0.0.1", 1));
        reactor.close(); // any wait now throws
        var shape = new Shape(1, 1, 0, 1, 100, new HeaderStyle(HeaderEncoding.JSON, false));
        var errors = new Errors();
        var load = new SendLoad(reactor, new SendFrames("T", 1, shape, 0), shape, 1, Long.MAX_VALUE, errors);

        try (var stop = new StopSignal()) {
            new Driver(new ProgressLine(FakeTerminal.piped().terminal()), stop, errors)
                    .run("send", reactor, load, Duration.ZERO, Duration.ZERO);
        }

        assertThat(load.isDone()).isTrue();
        assertThat(errors.count()).isZero();
    }
}
