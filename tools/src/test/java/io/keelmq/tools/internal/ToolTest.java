package io.keelmq.tools.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

class ToolTest {
    private final FakeTerminal fake = FakeTerminal.piped();

    @Command(name = "demo")
    static final class Failing implements Callable<Integer> {
        private final Exception failure;

        @Option(names = "--count")
        int count;

        Failing(Exception failure) {
            this.failure = failure;
        }

        @Override
        public Integer call() throws Exception {
            throw failure;
        }
    }

    @Test
    void aFailureIsOneSafeLine() {
        assertThat(Tool.run(new Failing(new ToolException("bad\n\033[2Jname")), fake.terminal()))
                .isEqualTo(1);
        assertThat(fake.err().lines()).containsExactly("error: bad\\n\\x1b[2Jname");
    }

    @Test
    void aMissingFileSaysSo() {
        Tool.run(new Failing(new UncheckedIOException(new NoSuchFileException("a/b"))), fake.terminal());

        assertThat(fake.err().lines()).containsExactly("error: a/b: no such file or folder");
    }

    @Test
    void aMistypedOptionGetsAGuess() {
        assertThat(Tool.run(new Failing(new IOException()), fake.terminal(), "--cont"))
                .isEqualTo(2);
        assertThat(fake.err().lines())
                .containsExactly("error: Unknown option: '--cont'; did you mean --count? (see demo --help)");
    }

    @Test
    void aBugKeepsItsStackTrace() {
        assertThat(Tool.run(new Failing(new IllegalStateException("bug")), fake.terminal()))
                .isEqualTo(1);
        assertThat(fake.err()).contains("IllegalStateException: bug", "\tat ");
    }

    @Test
    void tablesAlignTextLeftAndNumbersRight() {
        Table table = new Table("NAME", "QUEUES", "SIZE");
        table.add("orders", 4, Units.bytes(1536));
        table.add("a", 16, Units.bytes(1L << 30));
        table.print(fake.terminal().out());

        assertThat(fake.out().lines())
                .containsExactly("NAME    QUEUES  SIZE", "orders       4  1.5 KiB", "a           16  1 GiB");
    }
}
