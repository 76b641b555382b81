package io.keelmq.tools.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final AtomicLong nanos = new AtomicLong();

    @Test
    void aTerminalGetsOneLineThatIsErasedAtTheEnd() {
        FakeTerminal screen = FakeTerminal.typing("");
        runForSeconds(screen, 2);

        assertThat(screen.err())
                .isEqualTo("\r\033[K[########--------]  50% step 1\r\033[K[################] 100% step 2\r\033[K");
    }

    @Test
    void aPipeGetsAPlainLineEveryFiveSeconds() {
        FakeTerminal pipe = FakeTerminal.piped();
        runForSeconds(pipe, 10);

        assertThat(pipe.err().lines()).containsExactly(" 50% step 5", "100% step 10");
    }

    private void runForSeconds(FakeTerminal fake, int seconds) {
        try (var progress = new ProgressLine(fake.terminal(), nanos::get)) {
            for (int second = 1; second <= seconds; second++) {
                nanos.addAndGet(1_000_000_000L);
                String text = "step " + second;
                progress.update((double) second / seconds, () -> text);
            }
        }
    }
}
