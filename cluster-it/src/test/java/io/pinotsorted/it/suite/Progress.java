package io.pinotsorted.it.suite;

import java.util.concurrent.TimeUnit;
import org.testng.IClassListener;
import org.testng.ITestClass;
import org.testng.ITestListener;
import org.testng.ITestResult;

/** The suite takes minutes and Maven reports only at its end, so this reports as it goes. */
public final class Progress implements IClassListener, ITestListener {
  private long classStart;

  @Override
  public void onBeforeClass(ITestClass testClass) {
    classStart = System.nanoTime();
  }

  @Override
  public void onAfterClass(ITestClass testClass) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - classStart);
    System.out.println("Ran " + testClass.getRealClass().getSimpleName() + " in " + seconds + " s");
  }

  @Override
  public void onTestFailure(ITestResult result) {
    System.out.println("FAILED " + result.getName() + ": " + result.getThrowable());
  }
}
