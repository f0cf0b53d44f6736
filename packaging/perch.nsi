; The Windows installer, for one user and without an administrator. scripts/windows builds it.
; The data folder, %LOCALAPPDATA%\perch, is apart from the programs, and is never removed.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
Name Perch
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Perch"

!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Perch"
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define AT_LOGIN '"$INSTDIR\perch.exe" --hidden'
; An earlier installer put the programs in the data folder.
!define OLD_FOLDER "$LOCALAPPDATA\Perch"

!define MUI_ICON ..\icons\app\icon.ico
!define MUI_UNICON ..\icons\app\icon.ico
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "$INSTDIR\perch.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Perch will be removed. Your messages, settings and saved passwords stay."
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Perch
VIAddVersionKey FileDescription "Perch's installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

Var Greeting

; Asks the running Perch, through its named pipe, to let go of the data folder. It then quits.
!macro AskToQuit
  ReadEnvStr $0 PERCH_HOME
  ${IfThen} $0 == "" ${|} StrCpy $0 "$LOCALAPPDATA\perch" ${|}
  StrCpy $2 ""
  FileOpen $1 "$0\perch.address" r
  FileRead $1 $2
  FileClose $1
  ; FileOpen and FileRead look ahead, which a pipe does not allow.
  System::Call 'kernel32::CreateFileW(w r2, i 0xC0000000, i 0, p 0, i 3, i 0, p 0) p .r1'
  ${If} $1 P<> -1
    System::Call 'kernel32::ReadFile(p r1, m .r2, i 64, *i, p 0)'
    StrCpy $Greeting $2 16
    FileWrite $1 '{"demand":"yield"}$\n'
    FileClose $1
  ${EndIf}
!macroend

; A program cannot be deleted while it runs, so this waits for up to 20 seconds.
!macro DeleteProgram FILE
  StrCpy $0 0
  ${Do}
    Delete "${FILE}"
    ${IfNot} ${FileExists} "${FILE}"
      ${Break}
    ${EndIf}
    IntOp $0 $0 + 1
    Sleep 200
    ${If} $0 > 100
      MessageBox MB_RETRYCANCEL "${FILE} is still running. Quit it, and try again." /SD IDCANCEL IDRETRY +2
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro DeleteFiles FOLDER
  !insertmacro DeleteProgram "${FOLDER}\perchctl.exe"
  !insertmacro DeleteProgram "${FOLDER}\perch.exe"
  Delete "${FOLDER}\WebView2Loader.dll"
  Delete "${FOLDER}\LICENSE.txt"
  Delete "${FOLDER}\uninstall.exe"
!macroend

Section Perch
  SectionIn RO
  !insertmacro AskToQuit
  !insertmacro DeleteFiles "${OLD_FOLDER}"
  !insertmacro DeleteFiles $INSTDIR

  SetOutPath $INSTDIR
  File "${FILES}\perch.exe" "${FILES}\perchctl.exe" "${FILES}\WebView2Loader.dll"
  File /oname=LICENSE.txt ..\LICENSE
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Perch.lnk" "$INSTDIR\perch.exe"

  WriteRegStr HKCU Software\Classes\perch "" URL:Perch
  WriteRegStr HKCU Software\Classes\perch "URL Protocol" ""
  WriteRegStr HKCU Software\Classes\perch\shell\open\command "" '"$INSTDIR\perch.exe" "%1"'
  WriteRegStr HKCU Software\Classes\AppUserModelId\app.perch.tray DisplayName Perch
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Perch
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\perch.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Perch project"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  DeleteRegValue HKCU "${RUN_KEY}" Perch
SectionEnd

Section "Start at login" LOGIN
  WriteRegStr HKCU "${RUN_KEY}" Perch '${AT_LOGIN}'
SectionEnd

; An upgrade keeps the user's choice.
Function .onInit
  ReadRegStr $0 HKCU "${UNINSTALL_KEY}" DisplayName
  ReadRegStr $1 HKCU "${RUN_KEY}" Perch
  ${If} $0 != ""
  ${AndIf} $1 == ""
    !insertmacro UnselectSection ${LOGIN}
  ${EndIf}
FunctionEnd

; The tray app goes on where the upgrade stopped it.
Function .onInstSuccess
  ${If} $Greeting == '{"hello":"tray"}'
    Exec '${AT_LOGIN}'
  ${EndIf}
FunctionEnd

Function .onInstFailed
  Call .onInstSuccess
FunctionEnd

Section Uninstall
  !insertmacro AskToQuit
  !insertmacro DeleteFiles $INSTDIR
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Perch.lnk"
  DeleteRegValue HKCU "${RUN_KEY}" Perch
  DeleteRegKey HKCU Software\Classes\perch
  DeleteRegKey HKCU Software\Classes\AppUserModelId\app.perch.tray
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
