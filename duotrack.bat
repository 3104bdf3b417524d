@echo off
rem Double-click to set duotrack up, the first time, and open it. Needs 64-bit Python 3.11 or later from python.org.
setlocal
set "venv=%~dp0.venv"
fc /b "%~dp0pyproject.toml" "%venv%\installed.toml" >nul 2>&1 && goto start
echo Installing duotrack. This takes a few minutes, once.
if not exist "%venv%\Scripts\python.exe" py -3 -m venv "%venv%" || python -m venv "%venv%" || goto failed
"%venv%\Scripts\python.exe" -c "import sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)" || goto unfit
"%venv%\Scripts\python.exe" -m pip install --quiet --editable "%~dp0." || goto failed
"%venv%\Scripts\python.exe" -c "import tracker_core; tracker_core.warm_up()" || goto failed
copy /y "%~dp0pyproject.toml" "%venv%\installed.toml" >nul
:start
"%venv%\Scripts\duotrack.exe" %*
set code=%errorlevel%
rem After a double-click, the message would vanish with the console.
if not %code%==0 if "%~1"=="" pause
exit /b %code%
:unfit
rem PyAV and Qt have no 32-bit builds. Kept, this environment would hide a better Python installed later.
rmdir /s /q "%venv%"
echo This Python is 32-bit or older than 3.11. Install the 64-bit Python from python.org, then try again.
pause
exit /b 1
:failed
echo Setting up failed. duotrack needs 64-bit Python 3.11 or later, and an internet connection the first time.
pause
exit /b 1
