package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.error.ErrorCode;
import java.io.IOException;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;

/** Gives each test a server, and fails the test if it leaves anything behind. */
public abstract class ServerFixture {
  protected Server server;

  @BeforeMethod
  public void startServer() {
    server = new Server();
  }

  @AfterMethod(alwaysRun = true)
  public void stopServer() throws IOException {
    server.close();
  }

  /** Checks the code that leads the error's message, and that the message has each fragment. */
  protected static void assertFails(ErrorCode code, Runnable action, String... fragments) {
    QueryException failure = expectThrows(QueryException.class, action::run);
    assertTrue(failure.getMessage().startsWith(code.name() + ": "), failure.getMessage());
    assertEquals(failure.getErrorCode(), code.pinotCode());
    for (String fragment : fragments) {
      assertTrue(failure.getMessage().contains(fragment), failure.getMessage());
    }
  }
}
